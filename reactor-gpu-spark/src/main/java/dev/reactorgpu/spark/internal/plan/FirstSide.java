package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The side of a join that runs first, beside the planning of the other. If it is small enough, it gets no stage of its own, and each task that
 * needs it computes it. Thread-safe.
 */
final class FirstSide implements KeyFilters.Source {
    /** Keys that more of a scan's rows may have are not worth sending. */
    private static final double MOST_MATCHED = 0.5;

    /** Estimates of filters are rough, so the keys are waited for unless nearly all rows seem to have them. */
    private static final double MOST_EXPECTED = 0.9;

    private final Exchanges exchanges;
    private final PlanEstimator estimator;
    private final JoinNode node;
    private final Plan join;
    private final int side;
    private final Map<List<Integer>, StageOutput> keysAlone = new HashMap<>();
    private Supplier<Fragment> fragment = () -> {
        throw new IllegalStateException("It has not begun");
    };
    private @Nullable StageOutput output;

    private FirstSide(Exchanges exchanges, PlanEstimator estimator, JoinNode node, Plan join, int side) {
        this.exchanges = exchanges;
        this.estimator = estimator;
        this.node = node;
        this.join = join;
        this.side = side;
    }

    static FirstSide begin(StagePlanner planner, JoinNode node, Plan join, int side) {
        FirstSide first = new FirstSide(planner.exchanges(), planner.estimator(), node, join, side);
        Plan input = join.input(side);
        if (planner.isSmall(input)) {
            Fragment planned = input.accept(planner.inOneTask());
            first.fragment = () -> planned;
        } else {
            first.fragment = planner.exchanges().stager().begin(() -> {
                Fragment planned = input.accept(planner);
                // One task may yet be joined with the other side's only one, without an exchange.
                if (!planned.isSingle()) {
                    first.output(planned);
                }
                return planned;
            });
        }
        return first;
    }

    Fragment fragment() {
        return fragment.get();
    }

    Optional<TaskPlan> copy() {
        return SmallPlans.copy(fragment(), exchanges.sizing());
    }

    /** Runs its stage, unless that has run. */
    StageOutput output() {
        return output(fragment());
    }

    /** It is hashed unless it is likely to be broadcast. Hashed rows can be broadcast too. */
    private synchronized StageOutput output(Fragment planned) {
        if (output == null) {
            double estimate = estimator.bytes(join.input(side));
            boolean whole = !JoinPlanner.partitions(node)
                    || (node.mayBroadcast(side) && estimate < exchanges.sizing().smallBytes());
            output = whole
                    ? exchanges.run(planned, Routing.ByTask.WHOLE, estimate)
                    : exchanges.hashed(planned, node.keys(side), estimate);
        }
        return output;
    }

    @Override
    public Optional<Plan> keys(List<Integer> positions, Plan scan) {
        double values = estimator.keyValues(node, join, positions);
        double expected = estimator.rows(join.input(side)) / values;
        if (expected > MOST_EXPECTED) {
            return Optional.empty();
        }
        List<Symbol> keys = positions.stream().map(node.keys(side)::get).toList();
        Optional<TaskPlan> copy = copy();
        Optional<TaskPlan> rows = copy.isPresent()
                ? copy.filter(unused -> expected <= MOST_MATCHED)
                : measured(positions, keys, values, scan);
        return rows.map(task -> exchanges.filters().renamed(task.plan(), keys));
    }

    private Optional<TaskPlan> measured(List<Integer> positions, List<Symbol> keys, double values, Plan scan) {
        StageOutput all = output();
        double bytes = (double) all.rows() * RowType.of(Lists.distinct(keys)).rowBytes();
        double scanned = estimator.bytes(scan);
        // Without statistics, only keys that cost next to nothing are sent.
        boolean selective =
                Double.isNaN(values) ? bytes < exchanges.sizing().smallBytes() : all.rows() <= MOST_MATCHED * values;
        if (!selective || !exchanges.fits(all, bytes) || !exchanges.sizing().isWorthCopying(bytes, scanned)) {
            return Optional.empty();
        }
        boolean muchWider = all.totalBytes() > 2 * bytes + exchanges.sizing().smallBytes();
        return Optional.of((muchWider ? keysAlone(positions, Lists.distinct(keys), bytes) : all).readAllInAnyOrder());
    }

    private synchronized StageOutput keysAlone(List<Integer> positions, List<Symbol> keys, double bytes) {
        return keysAlone.computeIfAbsent(
                positions,
                unused -> exchanges.run(
                        exchanges.read(output()).then(new ProjectNode(keys, Map.of())), Routing.ByTask.WHOLE, bytes));
    }
}
