package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Intake;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;

/** The ways to move rows between tasks. Each ends a stage, runs it, and begins the next. */
public record Exchanges(Stager stager, Sizing sizing) {
    private static final int SAMPLES_FOR_RANGE = 100;

    /** Brings rows with equal keys together. */
    public Fragment hash(Fragment fragment, List<String> keys, double estimate) {
        return read(hashed(fragment, keys, estimate));
    }

    Output hashed(Fragment fragment, List<String> keys, double estimate) {
        return stager.run(fragment, new Routing.ByHash(keys, sizing.buckets()), estimate);
    }

    /** Brings all rows to one task, in order. */
    Fragment gather(Fragment fragment, double estimate) {
        return fragment.isSingle()
                ? fragment
                : Fragment.of(List.of(
                        stager.run(fragment, Routing.ByTask.WHOLE, estimate).readAll()));
    }

    /** Gives each task a range of the sort's keys. The ranges come from a sample, so the rows are kept until that is taken. */
    Fragment ranges(Fragment fragment, Node.Sort sort, double estimate) {
        Output all = stager.run(fragment, Routing.ByTask.WHOLE, estimate);
        int count = (int) Math.min(all.rows(), sizing.tasksFor(all.totalBytes()));
        if (count < 2) {
            return Fragment.of(List.of(all.readAll()));
        }
        long step = Math.max(1, all.rows() / ((long) SAMPLES_FOR_RANGE * count));
        Fragment keys = read(all).then(new Node.Project(Named.columns(all.schema(), sort.keys())));
        Output samples = stager.run(keys, new Routing.Sample(0, step), Double.NaN);
        long apart = Math.max(1, (samples.rows() + count - 1) / count);
        Output cuts = stager.run(
                Fragment.of(List.of(samples.readAll().then(sort))), new Routing.Sample(apart, apart), Double.NaN);
        List<Block> blocks = stager.collect(cuts);
        return blocks.isEmpty()
                ? Fragment.of(List.of(all.readAll()))
                : read(stager.run(
                        read(all), new Routing.ByRange(sort.keys(), sort.orders(), blocks), (double) all.totalBytes()));
    }

    /** Gives every task that uses the result all of the rows: as a broadcast if they are few, or else from the shuffle. */
    TaskPlan everywhere(Output output) {
        if (!isSmall(output)) {
            return output.readAll();
        }
        List<Block> blocks = stager.collect(output);
        return TaskPlan.reading(output.schema(), new Intake.Copy(stager.broadcast(blocks), 0, blocks.size()));
    }

    boolean isSmall(Output output) {
        return output.totalBytes() < sizing.broadcastBytes();
    }

    /** As many tasks as the output's size calls for. */
    Fragment read(Output output) {
        return output.read(sizing.bounds(output.bytes()));
    }
}
