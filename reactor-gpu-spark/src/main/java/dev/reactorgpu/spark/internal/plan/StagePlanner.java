package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.ops.internal.plan.Estimates;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.Reduction;
import dev.reactorgpu.ops.internal.run.Scans;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Intake;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Cuts an optimised query at its exchanges. It runs each stage as soon as it is complete, and plans the next from what that
 * one measured. For one run on one thread.
 */
public final class StagePlanner {
    private final Query query;
    private final List<List<Block>> inputs;
    private final Sizing sizing;
    private final Sizing scans;
    private final Exchanges exchanges;
    private final Estimates estimates;
    private final Map<Integer, Output> shared = new HashMap<>();

    /**
     * Takes an optimised query.
     *
     * @param inputs the rows of each of the query's fluxes, by its number
     * @param scans how files are spread over tasks
     */
    public StagePlanner(Query query, List<List<Block>> inputs, Exchanges exchanges, Sizing scans) {
        this.query = query;
        this.inputs = inputs;
        this.exchanges = exchanges;
        this.scans = scans;
        sizing = exchanges.sizing();
        estimates = new Estimates(query);
    }

    /** Runs all stages but the last, and returns that. */
    public Fragment lastStage() {
        return cut(query.root(), List.of());
    }

    public double estimate() {
        return estimates.bytes(query.root());
    }

    /** @param window the keys of the window that these rows are sorted for, if they are */
    private Fragment cut(Plan plan, List<String> window) {
        Node node = plan.node();
        if (node instanceof Node.Scan scan) {
            return scan(scan);
        } else if (node instanceof Node.Input input) {
            return spread(inputs.get(input.number()), plan.schema());
        } else if (node instanceof Node.Shared use) {
            return exchanges.read(shared(use.number()));
        } else if (node instanceof Node.Union) {
            // An empty first input gives every task the nullability of the whole.
            TaskPlan columns = TaskPlan.reading(plan.schema(), new Intake.Nothing());
            return Fragment.of(plan.inputs().stream()
                    .flatMap(input -> cut(input, List.of()).tasks().stream())
                    .map(task -> columns.with(task, node))
                    .toList());
        } else if (node instanceof Node.Join join) {
            return new JoinPlanner(exchanges, join).join(side(plan.input(0)), side(plan.input(1)));
        }
        Fragment input = cut(plan.input(0), windowBelow(plan, window));
        double before = estimates.bytes(plan.input(0));
        double after = estimates.bytes(plan);
        if (input.isSingle() || isForEachTask(node)) {
            return input.then(node);
        } else if (node instanceof Node.Aggregate aggregate) {
            if (input.keepsTogether(aggregate.keys())) {
                return input.then(node);
            }
            List<Reduction> merging =
                    aggregate.reductions().stream().map(Reduction::merging).toList();
            return exchanges
                    .hash(input.then(node), aggregate.keys(), after)
                    .then(new Node.Aggregate(aggregate.keys(), merging));
        } else if (node instanceof Node.Repartition repartition) {
            return exchanges.hash(input, repartition.keys(), before).then(node);
        } else if (node instanceof Node.Running running && input.keepsTogether(running.keys())) {
            return input.then(node);
        } else if (node instanceof Node.Sort sort && sort.limit() == Node.ALL_ROWS) {
            return (window.isEmpty() ? exchanges.ranges(input, sort, before) : exchanges.hash(input, window, before))
                    .then(node);
        } else if (node instanceof Node.Sort || node instanceof Node.Limit) {
            return exchanges.gather(input.then(node), after).then(node);
        }
        return exchanges.gather(input, before).then(node);
    }

    /** A shift comes after its window's row numbers, which have kept each partition in one task and which guard its edges. */
    private static boolean isForEachTask(Node node) {
        return node instanceof Node.Filter
                || node instanceof Node.Project
                || node instanceof Node.Explode
                || node instanceof Node.Apply
                || node instanceof Node.Rebatch
                || node instanceof Node.Shift;
    }

    /** A window needs order only within its partitions, so its sort can be fed by a hash. */
    private static List<String> windowBelow(Plan plan, List<String> window) {
        if (plan.node() instanceof Node.Running running) {
            return running.keys();
        } else if (plan.node() instanceof Node.Project) {
            List<String> sources = window.stream()
                    .filter(plan.names()::contains)
                    .flatMap(key -> plan.copiedColumn(key).stream())
                    .toList();
            return sources.size() == window.size() ? sources.stream().distinct().toList() : List.of();
        }
        return List.of();
    }

    private JoinPlanner.Side side(Plan plan) {
        return new JoinPlanner.Side(cut(plan, List.of()), estimates.bytes(plan));
    }

    private Output shared(int number) {
        Output output = shared.get(number);
        if (output == null) {
            Plan plan = query.shared().get(number);
            output = exchanges.stager().run(cut(plan, List.of()), Routing.ByTask.WHOLE, estimates.bytes(plan));
            shared.put(number, output);
        }
        return output;
    }

    private Fragment scan(Node.Scan scan) {
        Split files = IoInternals.list(Scans.narrowed(scan));
        return Fragment.of(files.cut(scans.tasksFor(files.bytes())).stream()
                .map(share -> scan.withSource(IoInternals.reading(scan.source(), share)))
                .map(part -> TaskPlan.of(Plan.of(part)))
                .toList());
    }

    private Fragment spread(List<Block> blocks, Schema schema) {
        int copy = exchanges.stager().broadcast(blocks);
        List<Integer> bounds = sizing.bounds(
                blocks.stream().mapToLong(block -> block.bytes().length).toArray());
        return Fragment.of(IntStream.range(1, bounds.size())
                .mapToObj(i -> TaskPlan.reading(schema, new Intake.Copy(copy, bounds.get(i - 1), bounds.get(i))))
                .toList());
    }
}
