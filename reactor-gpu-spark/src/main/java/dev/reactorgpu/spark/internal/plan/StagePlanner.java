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
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.StageInput;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.List;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an optimised query at the exchanges that its nodes need. It runs each stage as soon as it is complete, and plans the next from what
 * that one measured. Sides of joins are planned on threads of their own. For one run.
 */
public final class StagePlanner implements PropertyVisitor<Fragment> {
    /** Shared plans that use each other would otherwise double a task's plan again and again. */
    private static final int MOST_REPEATED_STEPS = 64;

    private final Query query;
    private final LongToIntFunction splits;
    private final Exchanges exchanges;
    private final PlanEstimator estimator;
    private final List<SharedOutput> shared;

    /**
     * Takes an optimised query, whose fluxes are {@link DriverTable}s.
     *
     * @param endsInFunction whether a user's operator will follow the last stage
     */
    public StagePlanner(Query query, boolean endsInFunction, Stager stager, Sizing sizing) {
        this.query = query;
        exchanges = new Exchanges(stager, sizing, !endsInFunction && SmallPlans.isRelational(query.walk()));
        splits = sizing::tasksFor;
        estimator = new PlanEstimator(query);
        shared = query.shared().stream().map(SharedOutput::new).toList();
    }

    private StagePlanner(StagePlanner other, LongToIntFunction splits) {
        query = other.query;
        exchanges = other.exchanges;
        this.splits = splits;
        estimator = other.estimator;
        shared = other.shared;
    }

    /** The same, but it does not split sources. */
    StagePlanner inOneTask() {
        return new StagePlanner(this, bytes -> 1);
    }

    boolean isSmall(Plan plan) {
        return SmallPlans.isSmall(plan, estimator, exchanges.sizing());
    }

    public Exchanges exchanges() {
        return exchanges;
    }

    PlanEstimator estimator() {
        return estimator;
    }

    /** The first consumer runs it, and the others wait. A small one is left for each of them to compute. */
    private final class SharedOutput {
        private final Plan source;
        private @Nullable Fragment rows;

        SharedOutput(Plan source) {
            this.source = source;
        }

        synchronized Fragment get() {
            if (rows == null) {
                Fragment planned = source.accept(StagePlanner.this);
                boolean repeated = SmallPlans.copy(planned, exchanges.sizing())
                        .filter(task -> task.plan().walk().count() <= MOST_REPEATED_STEPS)
                        .isPresent();
                rows = repeated ? planned : exchanges.materialize(planned, estimator.bytes(source));
            }
            return rows;
        }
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
        List<TableSnapshot> parts = node.table().split(node.request(ScanHints.NONE), splits);
        exchanges.filters().add(plan, parts);
        return Fragment.of(
                parts.stream().map(split -> TaskPlan.of(node.withTable(split))).toList());
    }

    /** Every executor gets all blocks, and each task reads some. */
    private Fragment broadcast(List<Block> blocks, RowType columns) {
        long copy = exchanges.stager().broadcast(blocks);
        List<Integer> bounds = exchanges
                .sizing()
                .bounds(blocks.stream().mapToLong(Block::bytes).toArray());
        return Fragment.of(IntStream.range(1, bounds.size())
                .mapToObj(i -> {
                    List<Block> own = blocks.subList(bounds.get(i - 1), bounds.get(i));
                    return TaskPlan.reading(
                            columns,
                            new InputLocation.Copy(copy, bounds.get(i - 1), bounds.get(i)),
                            new StageInput.AllRows(),
                            own.stream().mapToDouble(Block::rows).sum(),
                            own.stream().mapToLong(Block::bytes).sum());
                })
                .toList());
    }

    @Override
    public Fragment visitShared(SharedNode node, Plan plan) {
        return shared.get(node.number()).get();
    }

    /** An empty first input gives every task the nullability of the whole. */
    @Override
    public Fragment visitUnion(UnionNode node, Plan plan) {
        TaskPlan columns = TaskPlan.withoutRows(plan.output());
        return Fragment.of(plan.inputs().stream()
                .flatMap(input -> input.accept(this).tasks().stream())
                .map(task -> columns.with(task, node))
                .toList());
    }

    @Override
    public Fragment visitJoin(JoinNode node, Plan plan) {
        return new JoinPlanner(this, node, plan).join();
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
