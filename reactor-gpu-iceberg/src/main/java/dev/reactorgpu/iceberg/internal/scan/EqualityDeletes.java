package dev.reactorgpu.iceberg.internal.scan;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.function.cudf.NestedFunctions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.ops.internal.source.parquet.ParquetSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PartitionMap;

/**
 * Removes the rows that equality delete files name, with an anti join for each set of key columns. So it runs on the device, spills, and
 * runs on a cluster as any join does.
 */
final class EqualityDeletes {
    private final TableVersion version;
    private final List<Field> columns;
    private final Map<Group, List<DeleteFile>> groups;
    private final PartitionMap<Long> partitionNumbers;
    private final HiddenColumn sequence;
    private final HiddenColumn partition;

    /** @param isGlobal whether its files apply to all partitions, and not just to their own */
    private record Group(List<Integer> keyIds, boolean isGlobal) {}

    /** A column, and the fields that lead from it to a key. */
    private record KeyPath(Field column, List<String> fields) {}

    /** Takes the table's columns that are read anyway. */
    EqualityDeletes(TableVersion version, List<Field> columns, List<DeleteFile> files) {
        this.version = version;
        this.columns = columns;
        groups = files.stream()
                .collect(Collectors.groupingBy(
                        file -> new Group(
                                file.equalityFieldIds().stream().sorted().toList(),
                                version.metadata().spec(file.specId()).isUnpartitioned()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        partitionNumbers = PartitionMap.create(version.metadata().specsById());
        for (DeleteFile file : files) {
            long next = partitionNumbers.size();
            partitionNumbers.computeIfAbsent(file.specId(), file.partition(), () -> next);
        }
        sequence = HiddenColumn.ofFile(HiddenColumn.name(version, "sequence"), ContentFile::dataSequenceNumber);
        partition = HiddenColumn.ofFile(
                HiddenColumn.name(version, "partition"),
                file -> requireNonNullElse(partitionNumbers.get(file.specId(), file.partition()), -1L));
    }

    /** Those that apply to some of these files. */
    static List<DeleteFile> applyingTo(List<PlannedFile> files) {
        DeleteFileSet found = DeleteFileSet.create();
        files.forEach(planned ->
                planned.deletes().stream().filter(EqualityDeletes::isEquality).forEach(found::add));
        return List.copyOf(found);
    }

    /** All that the version has. It blocks, but reads no manifest of data files. */
    static List<DeleteFile> in(TableVersion version) {
        Snapshot snapshot = version.snapshot();
        if (snapshot == null || version.total(SnapshotSummary.TOTAL_EQ_DELETES_PROP) == 0) {
            return List.of();
        }
        List<DeleteFile> found = new ArrayList<>();
        for (ManifestFile manifest : snapshot.deleteManifests(version.io())) {
            try (ManifestReader<DeleteFile> files = ManifestFiles.readDeleteManifest(
                    manifest, version.io(), version.metadata().specsById())) {
                for (DeleteFile file : files) {
                    if (isEquality(file)) {
                        found.add(file.copyWithoutStats());
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return found;
    }

    private static boolean isEquality(DeleteFile file) {
        return file.content() == FileContent.EQUALITY_DELETES;
    }

    /** Fails if the snapshot's summary has hidden the equality deletes of these files. */
    void requireKnown(List<PlannedFile> files) {
        if (groups.isEmpty() && !applyingTo(files).isEmpty()) {
            throw new DatasetException("The table " + version.name()
                    + " has equality deletes, although its snapshot's summary counts none.");
        }
    }

    /** What the scan of the data must also read. */
    List<HiddenColumn> hiddenColumns() {
        Stream<HiddenColumn> keys = groups.keySet().stream()
                .flatMap(group -> group.keyIds.stream())
                .distinct()
                .map(id -> keyPath(id).column)
                .filter(column -> !columns.contains(column))
                .map(HiddenColumn::stored);
        return groups.isEmpty()
                ? List.of()
                : Stream.concat(keys, Stream.of(sequence, partition)).toList();
    }

    /** A key that is nested, not selected or dropped is read as a column of its own. */
    private KeyPath keyPath(int id) {
        for (Field column : columns) {
            if (Objects.equals(FieldIds.of(column), id)) {
                return new KeyPath(column, List.of());
            }
        }
        Schema schema = TableFiles.schemaWith(version, id)
                .orElseThrow(() -> new DatasetException("An equality delete of " + version.name() + " is on field " + id
                        + ", which none of its schemas has."));
        Field outer =
                ArrowSchemas.field(TypeUtil.select(schema, Set.of(id)).columns().get(0), version.name());
        List<String> fields = new ArrayList<>();
        for (Field inner = outer;
                !inner.getChildren().isEmpty();
                inner = inner.getChildren().get(0)) {
            fields.add(inner.getChildren().get(0).getName());
        }
        return new KeyPath(Types.nullable(Types.renamed(outer, HiddenColumn.name(version, "key " + id)), true), fields);
    }

    /** Takes a scan with the {@link #hiddenColumns}, and gives the same columns. */
    Plan apply(Plan scan, SymbolAllocator symbols) {
        Plan rows = scan;
        for (Map.Entry<Group, List<DeleteFile>> group : groups.entrySet()) {
            Side data = side(rows, group.getKey(), symbols);
            Side deletes = side(scanOf(group.getKey(), group.getValue(), symbols), group.getKey(), symbols);
            Term isOlder = new TermBuilder("an equality delete").less(data.sequence, deletes.sequence);
            rows = Plan.of(
                    new JoinNode(JoinKind.ANTI, data.keys, deletes.keys, true, isOlder, scan.symbols()),
                    data.plan,
                    deletes.plan);
        }
        return rows;
    }

    private Plan scanOf(Group group, List<DeleteFile> files, SymbolAllocator symbols) {
        TableFiles keys = new TableFiles(
                version, group.keyIds.stream().map(id -> keyPath(id).column).toList(), List.of(sequence, partition));
        TableSnapshot table = new ParquetSnapshot(
                IoInternals.source(keys.ofDeletes(files)),
                keys.schema(),
                TableStatistics.ofRows(
                        files.stream().mapToDouble(DeleteFile::recordCount).sum()),
                null);
        return Plan.of(new ScanNode(table, symbols.columns(keys.schema()), List.of()));
    }

    private record Side(Plan plan, List<Symbol> keys, Symbol sequence) {}

    private Side side(Plan rows, Group group, SymbolAllocator symbols) {
        TermBuilder t = new TermBuilder("an equality delete's key");
        List<Term> terms = new ArrayList<>();
        for (int id : group.keyIds) {
            KeyPath path = keyPath(id);
            Term value = TableRows.column(rows, path.column.getName());
            for (String field : path.fields) {
                // As for Iceberg's own readers, a null struct differs from one whose field is null.
                terms.add(t.isNull(value));
                value = t.apply(NestedFunctions.FIELD, value, Term.Literal.of(field));
            }
            terms.add(t.key(value));
        }
        Map<Symbol, Term> computed = new LinkedHashMap<>();
        List<Symbol> keys = new ArrayList<>();
        for (Term term : terms) {
            Symbol key = term instanceof Symbol column ? column : symbols.hidden(term.type());
            keys.add(key);
            if (!key.equals(term)) {
                computed.put(key, term);
            }
        }
        if (!group.isGlobal) {
            keys.add(TableRows.column(rows, partition.field().getName()));
        }
        return new Side(
                rows.with(computed),
                keys,
                TableRows.column(rows, sequence.field().getName()));
    }
}
