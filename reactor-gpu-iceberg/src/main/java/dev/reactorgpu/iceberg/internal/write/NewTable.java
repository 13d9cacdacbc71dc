package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableRef;
import dev.reactorgpu.iceberg.internal.type.IcebergSchemas;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;

/** Begins the creation of a table for some rows. */
final class NewTable {
    private NewTable() {}

    /** It blocks. The namespace is created at once, if there is none. */
    static Transaction begin(SinkSettings settings, List<Field> columns) {
        TableRef.InCatalog table = (TableRef.InCatalog) settings.table;
        Schema schema = IcebergSchemas.of(columns, table.name());
        int format = PropertyUtil.propertyAsInt(settings.properties, TableProperties.FORMAT_VERSION, 2);
        TypeUtil.indexById(schema.asStruct()).forEach((id, field) -> {
            if (format < 3 && field.type().typeId() == Type.TypeID.TIMESTAMP_NANO) {
                throw new DatasetException(
                        "Cannot create the table " + table.name() + ": column \"" + schema.findColumnName(id)
                                + "\" counts nanoseconds. Cast it to microseconds, or set the property format-version to 3.");
            }
        });
        PartitionSpec partitions = PartitionSpecs.parse(settings.partitionBy, schema);
        Namespace namespace = table.identifier().namespace();
        if (table.catalog() instanceof SupportsNamespaces namespaces
                && !namespace.isEmpty()
                && !namespaces.namespaceExists(namespace)) {
            try {
                namespaces.createNamespace(namespace);
            } catch (RuntimeException e) {
                // Another writer may have been first.
                if (!namespaces.namespaceExists(namespace)) {
                    throw e;
                }
            }
        }
        return table.catalog()
                .buildTable(table.identifier(), schema)
                .withPartitionSpec(partitions)
                .withProperties(settings.properties)
                .createTransaction();
    }
}
