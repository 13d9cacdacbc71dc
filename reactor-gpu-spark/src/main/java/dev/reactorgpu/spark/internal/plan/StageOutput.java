package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.HashPartition;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.StageInput;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a stage has left in Spark's shuffle.
 *
 * @param bytes for each bucket
 * @param deviceBudget the least among the executors that ran it
 * @param reported all blocks by their buckets, if the driver has them
 */
@SuppressWarnings("ArrayRecordComponent")
public record StageOutput(
        int stage,
        RowType columns,
        Routing routing,
        long rows,
        long blocks,
        long[] bytes,
        long deviceBudget,
        @Nullable SortedMap<Integer, List<Block>> reported) {
    public long totalBytes() {
        return LongStream.of(bytes).sum();
    }

    /** Where the blocks of some buckets are. Only those of one task's own buckets have an order. */
    public InputLocation location(int from, int to, boolean ordered) {
        return reported != null
                ? new InputLocation.Inline(
                        stage,
                        reported.subMap(from, to).values().stream()
                                .flatMap(List::stream)
                                .toList())
                : new InputLocation.Buckets(stage, from, to, ordered && !(routing instanceof Routing.Hashed));
    }

    private TaskPlan read(int from, int to, boolean ordered) {
        long some = Arrays.stream(bytes, from, to).sum();
        return TaskPlan.reading(
                columns,
                location(from, to, ordered),
                new StageInput.AllRows(),
                (double) rows * some / Math.max(1, totalBytes()),
                some);
    }

    TaskPlan readAll() {
        return read(0, bytes.length, true);
    }

    TaskPlan readAllInAnyOrder() {
        return read(0, bytes.length, false);
    }

    /** Some of the rows of sorted runs, which are about this share of them. */
    TaskPlan select(RowType selected, StageInput.Selection selection, double share) {
        return TaskPlan.reading(
                selected, location(0, bytes.length, false), selection, rows * share, (long) (totalBytes() * share));
    }

    /** A task for the buckets between each two neighbouring bounds. */
    Fragment read(List<Integer> bounds) {
        List<TaskPlan> tasks = IntStream.range(1, bounds.size())
                .mapToObj(i -> read(bounds.get(i - 1), bounds.get(i), true))
                .toList();
        return new Fragment(
                tasks,
                routing instanceof Routing.ByHash hash ? HashPartition.of(hash.keys(), hash.spread(), 0) : null,
                bounds);
    }
}
