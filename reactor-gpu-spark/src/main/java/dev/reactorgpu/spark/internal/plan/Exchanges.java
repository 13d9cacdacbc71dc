package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.Distribution;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.StageInput;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The ways to move rows between tasks. Each ends a stage, runs it, and begins the next. */
public final class Exchanges {
    private final Stager stager;
    private final Sizing sizing;
    private final boolean relational;
    private final KeyFilters filters = new KeyFilters();

    /** @param relational whether the cost of the stages goes with their bytes */
    Exchanges(Stager stager, Sizing sizing, boolean relational) {
        this.stager = stager;
        this.sizing = sizing;
        this.relational = relational;
    }

    /** A single task needs no further exchange, which saves more than several would on few rows. */
    private boolean suitsOneTask(long bytes) {
        return relational && sizing.suitsOneTask(bytes);
    }

    /** Where each task's buckets begin, and their count. */
    List<Integer> bounds(long[] bytes) {
        return suitsOneTask(LongStream.of(bytes).sum()) ? List.of(0, bytes.length) : sizing.bounds(bytes);
    }

    Stager stager() {
        return stager;
    }

    Sizing sizing() {
        return sizing;
    }

    KeyFilters filters() {
        return filters;
    }

    /** Runs a stage without the rows that a later join is known to drop. */
    StageOutput run(Fragment fragment, Routing routing, double estimate) {
        return stager.run(filters.apply(fragment), routing, estimate);
    }

    Fragment redistribute(Fragment fragment, Distribution distribution, double estimate) {
        return distribution.accept(new Distribution.Visitor<>() {
            @Override
            public Fragment any() {
                return fragment;
            }

            @Override
            public Fragment single() {
                return gather(fragment, estimate);
            }

            @Override
            public Fragment hashed(List<Symbol> keys) {
                return read(Exchanges.this.hashed(fragment, keys, estimate));
            }

            @Override
            public Fragment ranges(Ordering ordering) {
                return Exchanges.this.ranges(fragment, ordering, estimate);
            }
        });
    }

    /** Brings the rows of each of a sink's partitions together. */
    public Fragment bySinkKeys(Fragment fragment, List<String> keys) {
        return read(run(fragment, new Routing.BySinkKeys(keys, sizing.buckets()), Double.NaN));
    }

    StageOutput hashed(Fragment fragment, List<Symbol> keys, double estimate) {
        return run(fragment, new Routing.ByHash(keys, sizing.buckets()), estimate);
    }

    /** Brings all rows to one task, in order. */
    Fragment gather(Fragment fragment, double estimate) {
        return fragment.isSingle()
                ? fragment
                : Fragment.of(
                        List.of(run(fragment, Routing.ByTask.WHOLE, estimate).readAll()));
    }

    /** The same rows from a shuffle, where they stay as they are even if computing them again would give others. */
    public Fragment materialize(Fragment fragment, double estimate) {
        return read(run(fragment, Routing.ByTask.WHOLE, estimate));
    }

    /**
     * Gives each task a range of the sort's keys. The rows are written once, in sorted runs. Their blocks have about one size, so the keys at the ends of
     * those are a sample from which one task chooses the ranges.
     */
    private Fragment ranges(Fragment fragment, Ordering order, double estimate) {
        StageOutput runs = run(fragment, sizing.sorted(order), estimate);
        int count = (int) Math.min(runs.rows(), sizing.tasksFor(runs.totalBytes()));
        List<Block> cuts = List.of();
        if (count > 1 && !suitsOneTask(runs.totalBytes())) {
            TaskPlan sample = runs.select(runs.columns().select(order.keys()), new StageInput.Limits(), 0);
            Routing evenly = new Routing.Sample(Math.max(1, (2 * runs.blocks() + count - 1) / count));
            cuts = stager.collect(run(
                    Fragment.of(List.of(sample.then(new SortNode(order, SortNode.ALL_ROWS)))), evenly, Double.NaN));
        }
        List<Block> chosen = cuts;
        int ranges = chosen.stream().mapToInt(Block::rows).sum() + 1;
        return Fragment.of(
                ranges == 1
                        ? List.of(runs.readAllInAnyOrder())
                        : IntStream.range(0, ranges)
                                .mapToObj(i -> runs.select(
                                        runs.columns(), new StageInput.Range(order, chosen, i), 1.0 / ranges))
                                .toList());
    }

    /** Whether a task can build on so many bytes of this output. */
    boolean fits(StageOutput output, double bytes) {
        return bytes < sizing.broadcastLimit(output.deviceBudget());
    }

    /** As many tasks as the output's size calls for. */
    Fragment read(StageOutput output) {
        return output.read(bounds(output.bytes()));
    }
}
