package dev.reactorgpu.iceberg.internal.catalog;

import dev.reactorgpu.io.internal.storage.S3Settings;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** A way to get a table as it is now. Equal ones give the same table. */
public sealed interface TableRef {
    /** What errors call it. */
    String name();

    /** Loads or refreshes it. It blocks, and throws a {@link NoSuchTableException} if there is none. */
    Table load();

    /** A table that the user has loaded, and may use on other threads too. */
    record Given(Table table) implements TableRef {
        @Override
        public String name() {
            return table.name();
        }

        @Override
        public Table load() {
            // Two refreshes at once could leave the older state.
            synchronized (table) {
                if (!(table instanceof SerializableTable)) {
                    table.refresh();
                }
            }
            return table;
        }
    }

    record InCatalog(Catalog catalog, TableIdentifier identifier) implements TableRef {
        @Override
        public String name() {
            return identifier.toString();
        }

        /** A name that differs only in letter case will do, if there is just one. */
        @Override
        public Table load() {
            try {
                return catalog.loadTable(identifier);
            } catch (NoSuchTableException | NoSuchNamespaceException missing) {
                List<TableIdentifier> others = Stream.of(identifier, identifier.toLowerCase())
                        .map(TableIdentifier::namespace)
                        .distinct()
                        .flatMap(namespace -> tablesIn(namespace).stream())
                        .toList();
                List<TableIdentifier> alike = others.stream()
                        .filter(other -> other.toString().equalsIgnoreCase(name()))
                        .toList();
                if (alike.size() == 1) {
                    return catalog.loadTable(alike.get(0));
                }
                throw new NoSuchTableException(
                        "the catalog \"%s\" has no such table.%s",
                        catalog.name(),
                        others.isEmpty()
                                ? ""
                                : " Its namespace has "
                                        + others.stream().limit(20).toList() + ".");
            }
        }

        private List<TableIdentifier> tablesIn(Namespace namespace) {
            try {
                return catalog.listTables(namespace);
            } catch (NoSuchNamespaceException | ForbiddenException | UnsupportedOperationException e) {
                return List.of();
            }
        }
    }

    /** The table as one metadata file describes it. Nothing can be committed to it. */
    record MetadataFile(String name, S3Settings settings) implements TableRef {
        @Override
        public Table load() {
            return new BaseTable(new StaticTableOperations(name, new StorageFileIO(settings)), name);
        }
    }
}
