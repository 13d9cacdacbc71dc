package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.write.Committed;
import dev.reactorgpu.io.internal.write.DatasetWrite;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to a sink, in the process that commits. A table that it creates appears with its first commit. */
public final class TableWrite implements DatasetWrite {
    final SinkSettings settings;
    private final TableTarget target = new TableTarget(this, null);
    private final WriteSpec spec;
    private final TableStaging staging;

    private volatile BooleanSupplier cancelled = () -> false;
    private volatile @Nullable Engine engine;

    // Guarded by this. The first two are null until there is a table, or a transaction that will create one.
    private @Nullable TableVersion start;
    private @Nullable MetricsConfig metrics;
    private @Nullable Transaction creation;
    private boolean isOpen;
    private boolean hasCommitted;

    private TableWrite(SinkSettings settings) {
        this.settings = settings;
        WriteSpec.Mode mode = IoInternals.spec(settings.files).mode();
        if (!settings.upsertKeys.isEmpty() && mode != WriteSpec.Mode.APPEND) {
            throw new DatasetException(
                    "An upsert into the table " + settings.table.name() + " cannot have the mode " + mode + ".");
        }
        Table table = settings.findTable();
        if (table == null) {
            spec = settings.spec(
                    target,
                    settings.partitionBy.stream()
                            .map(field -> "$partition " + field)
                            .toList(),
                    settings.properties);
        } else {
            TableVersion head = settings.head(table);
            requireSamePartitions(head);
            spec = settings.spec(target, TableLayout.keysOf(head), table.properties());
            settle(head, table);
        }
        staging = target.staging(spec, UUID.randomUUID().toString());
    }

    /** Looks at the table, on a thread that may block. It holds nothing until it has begun. */
    public static Mono<TableWrite> open(SinkSettings settings) {
        return IcebergErrors.inspect("write to the table " + settings.table.name(), () -> new TableWrite(settings));
    }

    private void requireSamePartitions(TableVersion head) {
        List<String> actual = PartitionSpecs.describe(head.metadata().spec());
        List<String> asked = PartitionSpecs.describe(PartitionSpecs.parse(settings.partitionBy, head.schema()));
        if (!asked.isEmpty() && !asked.equals(actual)) {
            throw new DatasetException(
                    "The table " + head.name() + " is partitioned by " + actual + ", but this write by " + asked + ".");
        }
    }

    private synchronized void settle(TableVersion head, Table table) {
        if (!settings.upsertKeys.isEmpty()) {
            var unused = Upsert.keysOf(settings, head);
        }
        start = head;
        metrics = MetricsConfig.forTable(table);
        target.layout = TableLayout.of(head, table, spec.keys());
    }

    public WriteSpec spec() {
        return spec;
    }

    UnresolvedPlan conform(UnresolvedPlan rows) {
        return Conform.step(
                rows,
                columns ->
                        IcebergErrors.guarded("create the table " + settings.table.name(), () -> layoutFor(columns)));
    }

    /** Takes the tables over, and gives them the table's columns and its partitions' keys. */
    public Flux<TableHandle> conform(Flux<GpuTable> tables) {
        return TablePlans.run(tables.doOnNext(table -> engine = Internals.engine(table)), this::conform);
    }

    Flux<TableHandle> lastOfEachKey(Flux<TableHandle> tables) {
        return LatestRows.of(
                tables,
                () -> Upsert.keysOf(settings, start()).stream()
                        .map(NestedField::name)
                        .toList());
    }

    private synchronized TableVersion start() {
        return requireNonNull(start);
    }

    private synchronized TableLayout layoutFor(List<Field> columns) {
        if (start == null) {
            creation = NewTable.begin(settings, columns);
            settle(settings.head(creation.table()), creation.table());
            if (isOpen) {
                staging.open();
            }
        }
        return requireNonNull(target.layout);
    }

    synchronized TableWrite begin(BooleanSupplier isCancelled) {
        cancelled = isCancelled;
        if (start != null) {
            if (!isRepeated()) {
                IcebergErrors.guarded("write to the table " + start.name(), () -> {
                    new ModeChange(spec.mode(), List.of(), start()).check(start().history());
                    return this;
                });
            }
            staging.open();
        }
        isOpen = true;
        return this;
    }

    @Override
    public synchronized boolean isRepeated() {
        return start != null && SnapshotCommit.isCommitted(start.history(), spec.writeId());
    }

    @Override
    public WriteHandle handle() {
        return new WriteHandle(spec, staging.writer(), target);
    }

    @Override
    public boolean needsFileForSchema() {
        return false;
    }

    @Override
    public Committed commit(List<StagedFiles> tasks, CommitInfo.@Nullable StreamUpdate stream) {
        if (target.layout == null) {
            throw new DatasetException("Cannot create the table " + settings.table.name()
                    + ": its input ended without a table, so its columns are unknown. Emit a table without rows.");
        }
        List<StagedFiles.File> staged = StagedFiles.filesOf(tasks);
        CommitInfo info = new CommitInfo(spec.writeId(), stream);
        boolean done = IcebergErrors.guarded("commit to the table " + settings.table.name(), () -> {
            List<DataFile> files = staging.publishData(staged, metrics());
            return staging.deletingUnless(files, () -> commit(files, info));
        });
        return done ? Committed.of(staged, stream) : Committed.REPEATED;
    }

    private synchronized MetricsConfig metrics() {
        return requireNonNull(metrics);
    }

    private boolean commit(List<DataFile> files, CommitInfo info) {
        Transaction creating;
        WriteSpec.Mode mode;
        synchronized (this) {
            creating = creation;
            mode = hasCommitted || creating != null ? WriteSpec.Mode.APPEND : spec.mode();
            creation = null;
            hasCommitted = true;
        }
        if (settings.upsertKeys.isEmpty() || files.isEmpty() || creating != null) {
            return new SnapshotCommit(settings, info, cancelled).run(new ModeChange(mode, files, start()), creating);
        }
        return new Upsert(settings, start(), staging, requireNonNull(engine), cancelled).commit(files, info);
    }

    @Override
    public Committed append(StagedFiles staged, CommitInfo.@Nullable StreamUpdate stream) {
        return commit(List.of(staged), stream);
    }

    /** With the names and values of the partitions as Iceberg shows them. */
    public WriteResult result(Committed commit) {
        PartitionSpec partitions = requireNonNull(target.layout).spec();
        List<StagedFiles.File> files = commit.files().stream()
                .map(file -> new StagedFiles.File(
                        file.pending(), PartitionKeys.display(partitions, file.keyValues()), file.rows(), file.bytes()))
                .toList();
        return IoInternals.result(
                partitions.fields().stream().map(PartitionField::name).toList(),
                new Committed(files, commit.progress(), commit.repeated()));
    }

    @Override
    public synchronized void close() {
        if (isOpen && start != null) {
            staging.close();
        }
        isOpen = false;
    }

    @Override
    public void closeShared() {
        close();
    }
}
