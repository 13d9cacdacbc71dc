package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.optimizer.EnforceRequirements;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.plan.Distribution;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PropertyVisitor;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Cuts an optimised query at the exchanges that its nodes need. It runs each stage as soon as it is complete, and plans the next from what
 * that one measured. For one run on one thread.
 */
public final class StagePlanner implements PropertyVisitor<Fragment> {
    private final Query query;
    private final Sizing scans;
    private final Exchanges exchanges;
    private final PlanEstimator estimator;
    private final Map<Integer, StageOutput> shared = new HashMap<>();

    /**
     * Takes an optimised query, whose fluxes are {@link DriverTable}s.
     *
     * @param scans how sources are split among tasks
     */
    public StagePlanner(Query query, Exchanges exchanges, Sizing scans) {
        this.query = query;
        this.exchanges = exchanges;
        this.scans = scans;
        estimator = new PlanEstimator(query);
    }

    /** Runs all stages but the last, and returns that. */
    public Fragment lastStage() {
        return query.root().accept(this);
    }

    public double estimate() {
        return estimator.bytes(query.root());
    }

    @Override
    public Fragment visitScan(ScanNode node, Plan plan) {
        if (node.table() instanceof DriverTable table) {
            return broadcast(table.blocks(), plan.output());
        }
        return Fragment.of(node.table().split(node.request(ScanHints.NONE), scans::tasksFor).stream()
                .map(split -> TaskPlan.of(node.withTable(split)))
                .toList());
    }

    /** Every executor gets all blocks, and each task reads some. */
    private Fragment broadcast(List<Block> blocks, RowType columns) {
        int copy = exchanges.stager().broadcast(blocks);
        List<Integer> bounds = exchanges
                .sizing()
                .bounds(blocks.stream().mapToLong(block -> block.bytes().length).toArray());
        return Fragment.of(IntStream.range(1, bounds.size())
                .mapToObj(
                        i -> TaskPlan.reading(columns, new InputLocation.Copy(copy, bounds.get(i - 1), bounds.get(i))))
                .toList());
    }

    @Override
    public Fragment visitShared(SharedNode node, Plan plan) {
        StageOutput output = shared.get(node.number());
        if (output == null) {
            Plan source = query.shared().get(node.number());
            output = exchanges.stager().run(source.accept(this), Routing.ByTask.WHOLE, estimator.bytes(source));
            shared.put(node.number(), output);
        }
        return exchanges.read(output);
    }

    /** An empty first input gives every task the nullability of the whole. */
    @Override
    public Fragment visitUnion(UnionNode node, Plan plan) {
        TaskPlan columns = TaskPlan.reading(plan.output(), new InputLocation.Nothing());
        return Fragment.of(plan.inputs().stream()
                .flatMap(input -> input.accept(this).tasks().stream())
                .map(task -> columns.with(task, node))
                .toList());
    }

    @Override
    public Fragment visitJoin(JoinNode node, Plan plan) {
        return new JoinPlanner(exchanges, node).join(side(plan.input(0)), side(plan.input(1)));
    }

    private JoinPlanner.Side side(Plan plan) {
        return new JoinPlanner.Side(plan.accept(this), estimator.bytes(plan));
    }

    @Override
    public Fragment visitUnary(UnaryNode node, Plan plan) {
        return EnforceRequirements.place(node, plan.input(0).accept(this), new EnforceRequirements.Placement<>() {
            @Override
            public boolean meets(Fragment rows, Distribution distribution) {
                return rows.meets(distribution);
            }

            @Override
            public List<Plan> plans(Fragment rows) {
                return rows.tasks().stream().map(TaskPlan::plan).toList();
            }

            @Override
            public Fragment then(Fragment rows, UnaryNode next) {
                return rows.then(next);
            }

            @Override
            public Fragment exchange(Fragment rows, Distribution distribution, boolean reduced) {
                return exchanges.redistribute(rows, distribution, estimator.bytes(reduced ? plan : plan.input(0)));
            }
        });
    }
}
