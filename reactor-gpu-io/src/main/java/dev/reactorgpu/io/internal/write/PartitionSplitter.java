package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.hive.KeyText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Cuts each table into bucket batches, with each partition's rows together and in their order. Small tables are merged first. */
final class PartitionSplitter
        implements Operator<TableHandle, PartitionSplitter.BucketBatches>,
                TableTask.Action<PartitionSplitter.BucketBatches> {
    /** For the sort's order, its keys and its own scratch. */
    private static final int SCRATCH_PER_ROW = 40;

    private final WriteJob<?> job;
    private final SmallTableMerger merger = new SmallTableMerger();

    /** All bucket batches of one table. */
    record BucketBatches(List<BucketBatch> batches) implements Resource {
        @Override
        public void close() {
            Owned.closeAll(batches);
        }
    }

    private record PartitionRows(Partition partition, int from, int to) {}

    PartitionSplitter(WriteJob<?> job) {
        this.job = job;
    }

    @Override
    public List<Task<BucketBatches>> accept(TableHandle input) {
        try (input) {
            job.checkTable(input);
            return input.rows() == 0 ? List.of() : tasksFor(merger.add(input));
        }
    }

    @Override
    public List<Task<BucketBatches>> finish() {
        return tasksFor(merger.flush());
    }

    private List<Task<BucketBatches>> tasksFor(List<TableHandle> tables) {
        return tables.stream()
                .<Task<BucketBatches>>map(table -> new TableTask<>(table, this))
                .toList();
    }

    @Override
    public void close() {
        merger.close();
    }

    @Override
    public long estimate(long inputBytes, int rows) {
        return job.spec().keys().isEmpty() ? 0 : 2 * inputBytes + (long) SCRATCH_PER_ROW * rows;
    }

    @Override
    public Result<BucketBatches> run(TableHandle input, StepContext step) {
        WritePlan plan = job.plan();
        int[] whole = {0, input.rows()};
        if (plan.keyColumns.length == 0) {
            return Result.of(new BucketBatches(List.of(
                    new BucketBatch(input.share(), List.of(job.partitions().of(List.of(), 1)), whole))));
        }
        Backend backend = step.backend();
        Batch keys = step.temporary(backend.select(input.cell().batch(), plan.keyColumns));
        Backend.Groups groups = step.temporary(backend.group(keys));
        Collection<List<PartitionRows>> buckets = identify(keys, groups, step).stream()
                .collect(Collectors.groupingBy(group -> group.partition().bucket(), TreeMap::new, Collectors.toList()))
                .values();
        RowRanges order = new RowRanges();
        buckets.forEach(bucket -> bucket.forEach(group -> order.add(group.from(), group.to())));
        Batch data = step.temporary(backend.select(input.cell().batch(), plan.dataColumns));
        Batch sorted = step.temporary(backend.gather(data, step.temporary(backend.take(groups.order(), order))));

        List<int[]> bounds = buckets.stream()
                .map(bucket -> runningTotal(bucket.stream().mapToInt(group -> group.to() - group.from())))
                .toList();
        boolean wide = WritePlan.areWide(input.bytes(), input.rows());
        List<Batch> perBucket = backend.split(
                wide ? step.temporary(backend.textAsLists(sorted)) : sorted,
                runningTotal(bounds.stream().mapToInt(each -> each[each.length - 1])));
        List<TableHandle> tables = step.emit(perBucket, wide ? plan.dataAsLists : plan.data);
        List<BucketBatch> batches = new ArrayList<>();
        for (List<PartitionRows> bucket : buckets) {
            batches.add(new BucketBatch(
                    tables.get(batches.size()),
                    bucket.stream().map(PartitionRows::partition).toList(),
                    bounds.get(batches.size())));
        }
        return Result.of(new BucketBatches(batches));
    }

    private static int[] runningTotal(IntStream counts) {
        int[] totals = IntStream.concat(IntStream.of(0), counts).toArray();
        for (int i = 1; i < totals.length; i++) {
            totals[i] += totals[i - 1];
        }
        return totals;
    }

    /** Reads the first key of each group, and looks its partition up. */
    private List<PartitionRows> identify(Batch keys, Backend.Groups groups, StepContext step) {
        Backend backend = step.backend();
        Schema schema = job.plan().keys;
        int[] bounds = groups.bounds();
        RowRanges firsts = new RowRanges();
        for (int i = 1; i < bounds.length; i++) {
            firsts.add(bounds[i - 1], bounds[i - 1] + 1);
        }
        Batch distinct = step.temporary(backend.gather(keys, step.temporary(backend.take(groups.order(), firsts))));
        try (HostTable host = backend.download(distinct, schema, step.engine().hostAllocator()::buffer)) {
            List<PartitionRows> found = new ArrayList<>();
            for (int row = 0; row < host.rows(); row++) {
                List<@Nullable String> values = new ArrayList<>();
                for (int key = 0; key < host.columns().size(); key++) {
                    values.add(KeyText.format(schema.getFields().get(key), host.column(key), row));
                }
                double fraction = (double) (bounds[row + 1] - bounds[row]) / keys.rows();
                found.add(new PartitionRows(job.partitions().of(values, fraction), bounds[row], bounds[row + 1]));
            }
            return found;
        }
    }
}
