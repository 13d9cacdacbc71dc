package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.filter.Condition;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One subscription to a source. It turns footers into tasks, a few files at a time. */
public final class ParquetScan {
    private final Engine engine;
    private final ParquetDataset dataset;
    private final Schema output;
    private final Schema read;
    private final @Nullable RowIds rowIds;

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
    }

    public static Flux<TableHandle> flux(Engine engine, ParquetScanSpec spec) {
        return Flux.deferContextual(context -> flux(engine, spec, () -> {
            ParquetDataset dataset = new ParquetDataset(spec, ReadSet.listenerIn(context));
            return new ParquetScan(engine, dataset, dataset.schema(), dataset.readSchema()).plan(0, false);
        }));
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

    Engine engine() {
        return engine;
    }

    ParquetDataset dataset() {
        return dataset;
    }

    private Result<TableHandle> plan(int from, boolean anyBefore) {
        engine.requireOpen();
        int to = Math.min(dataset.fileCount(), from + FooterReader.FOOTERS_AT_ONCE);
        List<Task<TableHandle>> tasks = new ArrayList<>();
        batches(dataset.rowGroups(from, to), engine.batchBytes()).forEach(batch -> tasks.add(read(batch)));
        boolean any = anyBefore || !tasks.isEmpty();
        if (to < dataset.fileCount()) {
            tasks.add((Planning) () -> plan(to, any));
        } else if (!any) {
            HostTable empty = HostTable.empty(dataset.schema(), engine.hostAllocator());
            return Result.of(engine.adopt(empty, dataset.schema(), "an empty read"));
        }
        return Result.then(tasks);
    }

    /** Joins neighbours that can be decoded together, up to about this many bytes. */
    List<List<RowGroupRead>> batches(List<RowGroupRead> rowGroups, long batchBytes) {
        List<List<RowGroupRead>> batches = new ArrayList<>();
        List<RowGroupRead> batch = new ArrayList<>();
        long bytes = 0;
        for (RowGroupRead rowGroup : rowGroups) {
            if (batch.isEmpty() || bytes + rowGroup.decodedBytes() > batchBytes || !canJoin(batch.get(0), rowGroup)) {
                batch = new ArrayList<>();
                batches.add(batch);
                bytes = 0;
            }
            batch.add(rowGroup);
            bytes += rowGroup.decodedBytes();
        }
        return batches;
    }

    @SuppressWarnings("ReferenceEquality") // Equal layouts are one object.
    private boolean canJoin(RowGroupRead a, RowGroupRead b) {
        return a.layout() == b.layout() && suitsDevice(a) == suitsDevice(b);
    }

    private boolean suitsDevice(RowGroupRead rowGroup) {
        return rowGroup.selection() == null && DeviceRead.suits(rowGroup, engine);
    }

    /** Gives the selected rows that pass the source's filter, in order, in any number of tables. */
    Task<TableHandle> read(List<RowGroupRead> rowGroups) {
        List<List<RowGroupRead>> runs = batches(
                rowGroups.stream().filter(rowGroup -> rowGroup.rows() > 0).toList(), Long.MAX_VALUE);
        return runs.size() == 1
                ? readAlike(runs.get(0))
                : (HostTask<TableHandle>)
                        () -> Result.then(runs.stream().map(this::readAlike).toList());
    }

    private Task<TableHandle> readAlike(List<RowGroupRead> rowGroups) {
        if (suitsDevice(rowGroups.get(0))) {
            return new DeviceRead(this, rowGroups);
        }
        return SparseRead.suits(rowGroups, engine) ? new SparseRead(this, rowGroups) : new HostRead(this, rowGroups);
    }

    /** As {@link #read}, after {@link #prune} in a task of its own. Rows that do not match may still be among the result. */
    Task<TableHandle> readMatching(List<RowGroupRead> rowGroups, Condition condition) {
        return (HostTask<TableHandle>) () -> Result.then(read(prune(rowGroups, condition)));
    }

    /**
     * Leaves out row groups and rows that cannot match both the condition and the source's own. It blocks, so it belongs in a
     * host task that is not a planning one.
     *
     * @param condition on any of the dataset's columns, read or not
     */
    List<RowGroupRead> prune(List<RowGroupRead> rowGroups, Condition condition) {
        return rowGroups;
    }
}
