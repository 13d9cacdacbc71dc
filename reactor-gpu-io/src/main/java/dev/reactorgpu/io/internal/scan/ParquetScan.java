package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One subscription to a source. It turns footers into tasks, a few files at a time. */
public final class ParquetScan {
    /** The device decodes a whole row group in about the time that the host needs for this share of it. */
    private static final double MOST_SHARE_TO_LEAVE_DEVICE = 1.0 / 16;
    /** A selection costs each column a read of its offset index. */
    private static final double MOST_SHARE_ON_HOST = 0.75;

    private final Engine engine;
    private final ParquetDataset dataset;
    private final Schema output;
    private final Schema read;
    private final @Nullable RowIds rowIds;
    private final RowGroupPruner pruner;

    interface Planning extends HostTask<TableHandle> {
        @Override
        default boolean isPlanning() {
            return true;
        }
    }

    /** @param read the output's columns, and then those that only the dataset's filter needs */
    ParquetScan(Engine engine, ParquetDataset dataset, Schema output, Schema read) {
        this(engine, dataset, output, read, null);
    }

    /** @param rowIds if set, they follow the output's columns in each table */
    ParquetScan(Engine engine, ParquetDataset dataset, Schema output, Schema read, @Nullable RowIds rowIds) {
        this.rowIds = rowIds;
        this.engine = engine;
        this.dataset = dataset;
        this.output = output;
        this.read = read;
        pruner = new RowGroupPruner(engine, dataset, this::isWorthSelecting);
    }

    public static Flux<TableHandle> flux(Engine engine, ParquetScanSpec spec) {
        return Flux.deferContextual(context -> flux(engine, spec, open(engine, spec, ReadSet.listenerIn(context))));
    }

    /** The whole scan of a spec that has a split, for another stage to run. */
    public static Task<TableHandle> task(Engine engine, ParquetScanSpec spec) {
        return open(engine, spec, ReadSet.ListingListener.NONE);
    }

    private static Planning open(Engine engine, ParquetScanSpec spec, ReadSet.ListingListener listener) {
        return () -> {
            ParquetDataset dataset = new ParquetDataset(spec, listener, Integer.MAX_VALUE, null);
            return new ParquetScan(engine, dataset, dataset.schema(), dataset.readSchema()).plan(0, false);
        };
    }

    static Flux<TableHandle> flux(Engine engine, ParquetScanSpec spec, Planning open) {
        String name = "read of " + spec.locations().get(0) + (spec.locations().size() > 1 ? " and others" : "");
        return Stages.source(engine, new Stages.Options(name, Stages.WINDOW, spec.ordered()), () -> open);
    }

    Schema schema() {
        return output;
    }

    Schema readSchema() {
        return read;
    }

    @Nullable
    RowIds rowIds() {
        return rowIds;
    }

    /** The place of {@link FieldIdMapping#positionColumn} among the columns that are read, or -1. */
    int positionColumn() {
        FieldIdMapping ids = dataset.fieldIds();
        return ids == null || ids.positionColumn() == null ? -1 : Types.find(read.getFields(), ids.positionColumn());
    }

    Engine engine() {
        return engine;
    }

    ParquetDataset dataset() {
        return dataset;
    }

    private Result<TableHandle> plan(int from, boolean anyBefore) {
        engine.requireOpen();
        int to = Math.min(dataset.fileCount(), from + dataset.filesAtOnce());
        List<Task<TableHandle>> tasks = new ArrayList<>();
        for (List<RowGroupRead> batch : batches(dataset.rowGroups(from, to), engine.batchBytes())) {
            tasks.add(dataset.prunes() ? readPruned(batch, !anyBefore && tasks.isEmpty()) : read(batch));
        }
        boolean any = anyBefore || !tasks.isEmpty();
        if (to < dataset.fileCount()) {
            tasks.add((Planning) () -> plan(to, any));
        } else if (!any) {
            return emptyTable();
        }
        return Result.then(tasks);
    }

    /** A source emits at least one table, and its first batch sees to that. */
    private Task<TableHandle> readPruned(List<RowGroupRead> batch, boolean first) {
        return (HostTask<TableHandle>) () -> {
            List<RowGroupRead> wanted = prune(batch, Condition.always());
            return first && wanted.isEmpty() ? emptyTable() : Result.then(read(wanted));
        };
    }

    private Result<TableHandle> emptyTable() {
        HostTable empty = HostTable.empty(dataset.schema(), engine.hostAllocator());
        return Result.of(engine.adopt(empty, dataset.schema(), "an empty read"));
    }

    /** Joins neighbours that can be decoded together, up to about this many bytes. */
    List<List<RowGroupRead>> batches(List<RowGroupRead> rowGroups, long batchBytes) {
        List<List<RowGroupRead>> batches = new ArrayList<>();
        List<RowGroupRead> batch = new ArrayList<>();
        long bytes = 0;
        DecodePlan plan = null;
        for (RowGroupRead rowGroup : rowGroups) {
            DecodePlan own = planOf(List.of(rowGroup));
            long size = own.isOnDevice() ? rowGroup.wholeDecodedBytes() : rowGroup.decodedBytes();
            if (!own.equals(plan) || bytes + size > batchBytes || !haveOneLayout(batch.get(0), rowGroup)) {
                batch = new ArrayList<>();
                batches.add(batch);
                bytes = 0;
                plan = own;
            }
            batch.add(rowGroup);
            bytes += size;
        }
        return batches;
    }

    @SuppressWarnings("ReferenceEquality") // Equal layouts are one object.
    private static boolean haveOneLayout(RowGroupRead a, RowGroupRead b) {
        return a.layout() == b.layout();
    }

    /** The CPU backend has one decoder, and so a plan without routes. */
    private DecodePlan planOf(List<RowGroupRead> rowGroups) {
        return engine.backend().isGpu() ? DecodePlan.ofFooters(rowGroups, engine) : new DecodePlan(List.of());
    }

    /** Whether to keep a selection that only saves work. If not, the whole row group is read. */
    private boolean isWorthSelecting(RowGroupRead rowGroup) {
        double share = (double) rowGroup.rows() / rowGroup.metadata().num_rows;
        return share
                <= (planOf(List.of(rowGroup.whole())).isOnDevice() ? MOST_SHARE_TO_LEAVE_DEVICE : MOST_SHARE_ON_HOST);
    }

    /** Gives the selected rows that pass the source's filter and are not deleted, in order, in any number of tables. */
    Task<TableHandle> read(List<RowGroupRead> rowGroups) {
        if (rowGroups.stream().noneMatch(RowGroupRead::mayHaveDeletes)) {
            return readSelected(rowGroups);
        }
        return (HostTask<TableHandle>) () -> Result.then(readSelected(
                rowGroups.stream().map(RowGroupRead::withoutDeletes).toList()));
    }

    private Task<TableHandle> readSelected(List<RowGroupRead> rowGroups) {
        List<List<RowGroupRead>> runs = batches(
                rowGroups.stream().filter(rowGroup -> rowGroup.rows() > 0).toList(), Long.MAX_VALUE);
        return runs.size() == 1
                ? readAlike(runs.get(0))
                : (HostTask<TableHandle>)
                        () -> Result.then(runs.stream().map(this::readAlike).toList());
    }

    /** The row groups have one layout and one plan. */
    Task<TableHandle> readAlike(List<RowGroupRead> rowGroups) {
        DecodePlan plan = planOf(rowGroups.subList(0, 1));
        return plan.isOnDevice() ? new DeviceRead(this, rowGroups, plan) : readOnHost(rowGroups, plan);
    }

    Task<TableHandle> readOnHost(List<RowGroupRead> rowGroups, DecodePlan plan) {
        plan.count(rowGroups, engine);
        return SparseRead.suits(rowGroups, engine) ? new SparseRead(this, rowGroups) : new HostRead(this, rowGroups);
    }

    /**
     * Leaves out row groups and rows that cannot match both the condition and the source's own. It blocks, so it belongs in a
     * host task that is not a planning one.
     *
     * @param condition on any of the dataset's columns, read or not
     */
    List<RowGroupRead> prune(List<RowGroupRead> rowGroups, Condition condition) {
        return condition.isAlways() && !dataset.prunes()
                ? rowGroups
                : pruner.prune(rowGroups, dataset.pruningAnd(condition));
    }
}
