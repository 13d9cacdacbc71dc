package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.scan.Filters;
import dev.reactorgpu.iceberg.internal.scan.HiddenColumn;
import dev.reactorgpu.iceberg.internal.scan.PlannedFile;
import dev.reactorgpu.iceberg.internal.scan.PositionDeletes;
import dev.reactorgpu.iceberg.internal.scan.TableRows;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Commits new files together with the deletion of the rows that have their keys. It finds those with a join, and deletes them by position,
 * which every reader of format version 2 understands and which costs a read little.
 *
 * @param start the table when the write began, whose schema the files have
 */
record Upsert(
        SinkSettings settings, TableVersion start, TableStaging staging, Engine engine, BooleanSupplier cancelled) {
    /** Marks a snapshot that may look like an append, but whose keys another upsert must see. */
    private static final String MARK = "reactor-gpu.upsert";

    private static final int MOST_ATTEMPTS = 30;

    static List<NestedField> keysOf(SinkSettings settings, TableVersion version) {
        if (version.metadata().formatVersion() == 1) {
            throw new DatasetException("The table " + version.name()
                    + " has format version 1, which cannot delete rows. An upsert needs version 2 or 3.");
        }
        List<NestedField> keys = settings.upsertKeys.stream()
                .map(name -> new StoredColumns(version.name())
                        .find(name, version.schema().columns(), ""))
                .toList();
        keys.stream().filter(key -> !key.type().isPrimitiveType()).forEach(key -> {
            throw new DatasetException("Column \"" + key.name() + "\" of the table " + version.name() + " is "
                    + key.type() + ", which cannot be an upsert's key.");
        });
        return keys;
    }

    /** It blocks, and starts again whenever another commit has made its positions stale. It returns false for a repeated write id. */
    boolean commit(List<DataFile> files, CommitInfo info) {
        for (int attempt = 1; ; attempt++) {
            Table table = settings.table.load();
            TableVersion head = settings.head(table);
            TableVersion base = head.at(head.snapshot(), start.schema());
            DeleteFiles deletes = new DeleteFiles(settings, base, table, engine);
            Map<PlannedFile, PositionDeleteIndex> replaced = findReplaced(base, files);
            List<DeleteFile> written = deletes.write(replaced);
            try {
                return staging.deletingUnless(
                        written,
                        () -> new SnapshotCommit(settings, info, cancelled)
                                .run(new Change(base, files, written, replaced.keySet()), null));
            } catch (DatasetException e) {
                if (!SnapshotCommit.isConflict(e) || attempt == MOST_ATTEMPTS) {
                    throw e;
                }
                // Two upserts that take equally long would otherwise keep their order.
                LockSupport.parkNanos(ThreadLocalRandom.current()
                        .nextLong(Duration.ofMillis(20L * attempt).toNanos()));
            }
        }
    }

    /** For each old file that has some of the new files' keys, the positions of those rows. */
    private Map<PlannedFile, PositionDeleteIndex> findReplaced(TableVersion base, List<DataFile> files) {
        List<NestedField> keys = keysOf(settings, base);
        Expression inRange =
                keys.stream().map(key -> rangeOf(base, key, files)).reduce(Expressions.alwaysTrue(), Expressions::and);
        List<PlannedFile> old = PlannedFile.plan(base, inRange, false);
        Map<Integer, PositionDeleteIndex> positions = new TreeMap<>();
        if (!old.isEmpty()) {
            QueryExecution.run(matches(base, keys, old, files), engine, unused -> {})
                    .as(GpuFlux.use(tables -> tables.takeWhile(table -> !cancelled.getAsBoolean())
                            .doOnNext(table -> add(table, positions))
                            .then()))
                    .blockLast();
        }
        if (cancelled.getAsBoolean()) {
            throw new CancellationException("The upsert into the table " + base.name() + " was cancelled.");
        }
        Map<PlannedFile, PositionDeleteIndex> replaced = new LinkedHashMap<>();
        positions.forEach((number, index) -> replaced.put(old.get(number), index));
        return replaced;
    }

    private static Expression rangeOf(TableVersion base, NestedField key, List<DataFile> files) {
        int id = key.fieldId();
        if (mayBeNull(key, files)
                || !files.stream()
                        .allMatch(file -> file.lowerBounds().containsKey(id)
                                && file.upperBounds().containsKey(id))) {
            return Expressions.alwaysTrue();
        }
        Comparator<Object> order = Comparators.forType(key.type().asPrimitiveType());
        Object min = files.stream()
                .map(file -> Conversions.fromByteBuffer(
                        key.type(), file.lowerBounds().get(id)))
                .min(order)
                .orElseThrow();
        Object max = files.stream()
                .map(file -> Conversions.fromByteBuffer(
                        key.type(), file.upperBounds().get(id)))
                .max(order)
                .orElseThrow();
        return Expressions.and(
                Filters.test(base, id, Operation.GT_EQ, List.of(min)),
                Filters.test(base, id, Operation.LT_EQ, List.of(max)));
    }

    private static boolean mayBeNull(NestedField key, List<DataFile> files) {
        return key.isOptional()
                && files.stream()
                        .anyMatch(file -> !Objects.equals(file.nullValueCounts().get(key.fieldId()), 0L));
    }

    /** A row for each match, with its file's place among the old ones and its position. A null key matches a null. */
    private static UnresolvedPlan matches(
            TableVersion base, List<NestedField> keys, List<PlannedFile> old, List<DataFile> files) {
        Map<String, Long> numbers = new HashMap<>();
        IntStream.range(0, old.size())
                .forEach(i -> numbers.put(old.get(i).file().location(), (long) i));
        List<String> names = keys.stream().map(NestedField::name).toList();
        List<HiddenColumn> place = List.of(
                HiddenColumn.ofFile(HiddenColumn.name(base, "file"), file -> numbers.get(file.location())),
                HiddenColumn.ofFile(HiddenColumn.position(base), file -> null));
        UnresolvedPlan stored = new TableRows(base, names, place, old).plan();
        UnresolvedPlan added = new TableRows(
                        base,
                        names,
                        List.of(),
                        files.stream()
                                .map(file -> new PlannedFile(file, List.of()))
                                .toList())
                .plan();
        boolean nullsMatch = keys.stream().anyMatch(key -> mayBeNull(key, files));
        return new UnresolvedPlan(Stream.of(stored, added), analyzer -> {
            Plan left = analyzer.analyze(stored);
            Plan right = analyzer.analyze(added);
            List<Symbol> columns = left.symbols();
            JoinNode join = new JoinNode(
                    JoinKind.SEMI,
                    columns.subList(0, keys.size()),
                    right.symbols(),
                    nullsMatch,
                    Literal.TRUE,
                    columns.subList(keys.size(), columns.size()));
            return Plan.of(join, left, right);
        });
    }

    private static void add(GpuTable table, Map<Integer, PositionDeleteIndex> positions) {
        try (TableHandle handle = Internals.claim(table);
                HostTable rows = handle.copyToHost(handle.engine()::transferBuffer)) {
            for (int row = 0; row < rows.rows(); row++) {
                positions
                        .computeIfAbsent((int) rows.column(0).getLong(row), unused -> PositionDeletes.newIndex())
                        .delete(rows.column(1).getLong(row));
            }
        }
    }

    private record Change(TableVersion base, List<DataFile> files, List<DeleteFile> deletes, Set<PlannedFile> touched)
            implements SnapshotCommit.Change {
        @Override
        public SnapshotUpdate<?> describe(Transaction transaction) {
            RowDelta delta = transaction.newRowDelta().set(MARK, "true");
            files.forEach(delta::addRows);
            deletes.forEach(delta::addDeletes);
            // The new deletes include those of the files that they replace.
            touched.stream()
                    .flatMap(planned -> planned.positionDeletes().stream())
                    .filter(ContentFileUtil::isFileScoped)
                    .forEach(delta::removeDeletes);
            Optional.ofNullable(base.snapshot())
                    .ifPresent(snapshot -> delta.validateFromSnapshot(snapshot.snapshotId()));
            return delta.validateDataFilesExist(touched.stream()
                            .map(planned -> planned.file().location())
                            .toList())
                    .validateDeletedFiles();
        }

        /** A plain append that came meanwhile counts as coming after this commit, and Iceberg checks compactions. */
        @Override
        public void check(Iterable<Snapshot> history) {
            for (Snapshot snapshot : history) {
                if (base.snapshot() != null
                        && snapshot.snapshotId() == base.snapshot().snapshotId()) {
                    return;
                }
                ValidationException.check(
                        snapshot.operation().equals(DataOperations.REPLACE)
                                || (snapshot.operation().equals(DataOperations.APPEND)
                                        && TableVersion.summaryEntry(snapshot, MARK) == null),
                        "snapshot %s may have changed rows with the same keys",
                        snapshot.snapshotId());
            }
        }
    }
}
