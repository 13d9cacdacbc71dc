package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.StageInput;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Describes stages instead of running them, and takes estimates for their sizes. */
public final class ExplainStager implements Stager {
    private final StringBuilder text = new StringBuilder();
    private final Sizing sizing;
    private int stages;

    /** How many the latest sorted runs offer as a sample. */
    private long keys;

    /** An output without an estimate is taken to fill a task. */
    public ExplainStager(Sizing sizing) {
        this.sizing = sizing;
    }

    @Override
    public StageOutput run(Fragment fragment, Routing routing, double estimate) {
        int tasks = fragment.tasks().size();
        text.append("Stage " + ++stages + ": " + tasks + (tasks == 1 ? " task" : " tasks") + ", output "
                        + routing.describe())
                .append(Double.isNaN(estimate) ? "\n" : ", about " + Sizes.format((long) estimate) + "\n");
        fragment.tasks().stream()
                .map(task -> task.plan()
                        .render(step -> step.node() instanceof ScanNode scan && scan.table() instanceof StageInput input
                                ? describe(input, fragment) + " " + step.symbols()
                                : step.node().describe()))
                .distinct()
                .forEach(plan -> text.append(plan.indent(2)));
        long total = Double.isNaN(estimate) ? sizing.taskBytes() : (long) estimate;
        long[] bytes = new long[routing.buckets(tasks)];
        Arrays.fill(bytes, total / bytes.length);
        long blocks = routing instanceof Routing.Sorted runs ? total / runs.blockBytes() + 1 : bytes.length;
        keys = routing instanceof Routing.Sorted ? 2 * blocks : keys;
        return new StageOutput(
                stages,
                fragment.columns(),
                routing,
                total / Math.max(1, fragment.columns().rowBytes()),
                blocks,
                bytes,
                sizing.deviceBudget(),
                null);
    }

    private static String describe(StageInput input, Fragment fragment) {
        if (!(input.location() instanceof InputLocation.Buckets buckets)) {
            return input.location() instanceof InputLocation.Copy ? "Broadcast from the driver" : "No rows";
        }
        String kind = input.selection() instanceof StageInput.Limits
                ? "Sample"
                : input.selection() instanceof StageInput.Range
                        ? "Range"
                        : fragment.isBroadcast(input) ? "Broadcast" : "Shuffle";
        return kind + " from stage " + buckets.stage();
    }

    /** Only the cuts of a sort are collected, and only their number matters. */
    @Override
    public List<Block> collect(StageOutput output) {
        long cuts = (keys - 1) / ((Routing.Sample) output.routing()).step();
        return List.of(Block.of(new HostTable((int) cuts, List.of())));
    }

    @Override
    public long broadcast(List<Block> blocks) {
        return 0;
    }

    /** It runs at once, so that the stages have one order. */
    @Override
    public <T> Supplier<T> begin(Supplier<T> work) {
        T result = work.get();
        return () -> result;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
