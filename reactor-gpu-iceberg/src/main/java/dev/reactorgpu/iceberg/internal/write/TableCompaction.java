package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.scan.PlannedFile;
import dev.reactorgpu.iceberg.internal.scan.TableRows;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.compaction.Cancellable;
import dev.reactorgpu.io.internal.compaction.Compaction;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.PartitionMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One subscription to a compaction. It rewrites the files that are small, have deletes or belong to an earlier partition spec, a few
 * partitions to a commit. It runs on a thread that may block.
 */
public final class TableCompaction {
    private static final long BYTES_IN_COMMIT = 16 * Sizes.GIB;
    private static final int PARTITIONS_IN_COMMIT = 512;
    private static final int MOST_CONFLICTS = 10;

    private final SinkSettings settings;
    private final Engine engine;
    private final Cancellable cancellable;
    private final List<StagedFiles.File> written = new ArrayList<>();

    /** The locations of the files that it has written. Files that it would otherwise rewrite again and again are among them. */
    private final Set<String> done = new HashSet<>();

    private int replaced;

    private TableCompaction(SinkSettings settings, Engine engine, Cancellable cancellable) {
        this.settings = settings;
        this.engine = engine;
        this.cancellable = cancellable;
    }

    public static Mono<Compaction.Summary> run(SinkSettings settings, Engine engine) {
        return Cancellable.run(
                "A compaction",
                cancellable -> IcebergErrors.guarded(
                        "compact the table " + settings.table.name(),
                        new TableCompaction(settings, engine, cancellable)::run));
    }

    private Compaction.Summary run() {
        Resource hold = engine.hold();
        try (hold) {
            for (int conflicts = 0; ; conflicts++) {
                try {
                    rewriteAll(settings.table.load());
                    return new Compaction.Summary(replaced, written);
                } catch (DatasetException e) {
                    if (!SnapshotCommit.isConflict(e) || conflicts == MOST_CONFLICTS) {
                        throw e;
                    }
                }
            }
        }
    }

    private void rewriteAll(Table table) {
        TableVersion base = settings.head(table);
        TableLayout plain = TableLayout.of(base, table, TableLayout.keysOf(base));
        TableLayout layout = RowLineage.isKept(base)
                ? plain.with(MetadataColumns.schemaWithRowLineage(base.schema()), plain.spec(), plain.keys())
                : plain;
        List<PlannedFile> all = PlannedFile.plan(base, Expressions.alwaysTrue(), false);
        Map<String, Integer> readers = new HashMap<>();
        all.forEach(planned -> planned.deletes().forEach(delete -> readers.merge(identify(delete), 1, Integer::sum)));
        for (List<PlannedFile> batch : batches(
                base,
                all,
                TableTarget.handle(settings, layout, "", table.properties()).spec())) {
            try (TableStaging staging =
                    new TableStaging(() -> layout, UUID.randomUUID().toString())) {
                staging.open();
                List<StagedFiles.File> staged = stage(base, batch, layout, staging.writer());
                List<DataFile> files = staging.publishData(staged, MetricsConfig.forTable(table));
                // A delete file goes with the last data file that it applies to.
                List<DeleteFile> spent = batch.stream()
                        .flatMap(planned -> planned.deletes().stream())
                        .filter(delete -> readers.merge(identify(delete), -1, Integer::sum) == 0)
                        .toList();
                staging.deletingUnless(
                        files,
                        () -> new SnapshotCommit(settings, CommitInfo.NONE, cancellable::isCancelled)
                                .run(transaction -> rewrite(transaction, base, batch, spent, files), null));
                replaced += batch.size();
                written.addAll(staged);
                files.forEach(file -> done.add(file.location()));
            }
        }
    }

    /** Deletion vectors share a file. */
    private static String identify(DeleteFile delete) {
        return delete.location() + "#" + delete.contentOffset();
    }

    private List<List<PlannedFile>> batches(TableVersion base, List<PlannedFile> files, WriteSpec spec) {
        PartitionMap<List<PlannedFile>> partitions =
                PartitionMap.create(base.metadata().specsById());
        Predicate<PlannedFile> isOutdated = planned -> !planned.deletes().isEmpty()
                || planned.file().specId() != base.metadata().defaultSpecId();
        files.stream()
                .filter(planned -> !done.contains(planned.file().location()))
                .filter(isOutdated.or(planned -> planned.file().fileSizeInBytes() < spec.maxFileBytes() / 2
                        && planned.file().recordCount() < spec.maxFileRows() / 2))
                .forEach(planned -> partitions
                        .computeIfAbsent(planned.file().specId(), planned.file().partition(), ArrayList::new)
                        .add(planned));
        List<List<PlannedFile>> batches = new ArrayList<>();
        long bytes = 0;
        int count = 0;
        for (List<PlannedFile> partition : partitions.values()) {
            if (partition.size() > 1 || isOutdated.test(partition.get(0))) {
                if (batches.isEmpty() || bytes >= BYTES_IN_COMMIT || count == PARTITIONS_IN_COMMIT) {
                    batches.add(new ArrayList<>());
                    bytes = 0;
                    count = 0;
                }
                batches.get(batches.size() - 1).addAll(partition);
                bytes += partition.stream()
                        .mapToLong(planned -> planned.file().fileSizeInBytes())
                        .sum();
                count++;
            }
        }
        return batches;
    }

    private List<StagedFiles.File> stage(
            TableVersion base, List<PlannedFile> batch, TableLayout layout, String writer) {
        UnresolvedPlan rows = RowLineage.isKept(base)
                ? RowLineage.rows(base, batch)
                : new TableRows(base, null, List.of(), batch).plan();
        Flux<TableHandle> tables =
                Internals.claim(QueryExecution.run(Conform.step(rows, columns -> layout), engine, unused -> {}));
        WriteHandle handle =
                TableTarget.handle(settings, layout, writer, base.metadata().properties());
        List<StagedFiles.File> staged = cancellable
                .await(WriteJob.stage(handle, 0, false, tables, new Scope()))
                .files();
        long declared = batch.stream()
                .mapToLong(planned -> planned.file().recordCount())
                .sum();
        long read = staged.stream().mapToLong(StagedFiles.File::rows).sum();
        if (read != declared
                && batch.stream().allMatch(planned -> planned.deletes().isEmpty())) {
            throw new DatasetException("The manifests of the table " + base.name() + " declare " + declared
                    + " rows for " + batch.size() + " files, but " + read + " were read, so they were not compacted.");
        }
        return staged;
    }

    /** The new files keep the base's sequence number, so that equality deletes which came meanwhile apply to them. */
    private static RewriteFiles rewrite(
            Transaction transaction,
            TableVersion base,
            List<PlannedFile> batch,
            List<DeleteFile> spent,
            List<DataFile> files) {
        Snapshot snapshot = requireNonNull(base.snapshot());
        RewriteFiles rewrite = transaction
                .newRewrite()
                .validateFromSnapshot(snapshot.snapshotId())
                .dataSequenceNumber(snapshot.sequenceNumber());
        batch.forEach(planned -> rewrite.deleteFile(planned.file()));
        spent.forEach(rewrite::deleteFile);
        files.forEach(rewrite::addFile);
        return rewrite;
    }
}
