package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares an aggregate the groups that a join above it will not match. Where the other side's keys all come from a small filtered table,
 * that table is read once more for a semi join below the aggregate. It is what makes a correlated aggregate cheap.
 */
final class SemiJoinReduction {
    private static final double MOST_KEPT = 0.25;

    /** The table may have this share of the rows that are aggregated. */
    private static final double LARGEST_TABLE = 0.5;

    private final PlanEstimator estimator;

    /** A table whose column has every value that a key can have. */
    private record KeySource(Plan table, Symbol column) {}

    SemiJoinReduction(PlanEstimator estimator) {
        this.estimator = estimator;
    }

    Plan apply(Plan plan) {
        Plan below = plan.mapInputs(this::apply);
        if (!(below.node() instanceof JoinNode join) || join.nullsMatch()) {
            return below;
        }
        List<Plan> sides = new ArrayList<>(below.inputs());
        for (int side = 0; side < 2; side++) {
            for (int key = 0; key < join.leftKeys().size() && !join.kind().keepsUnmatched(side); key++) {
                sides.set(
                        side,
                        reduced(
                                sides.get(side),
                                join.keys(side).get(key),
                                plan.input(1 - side),
                                join.keys(1 - side).get(key)));
            }
        }
        return below.withInputs(sides);
    }

    /** Follows the key down to an aggregate's input. */
    private Plan reduced(Plan plan, Symbol key, Plan other, Symbol otherKey) {
        Symbol source = sourceOf(plan, key);
        if (source == null) {
            return plan;
        }
        return plan.mapInputs(input -> plan.node() instanceof AggregateNode
                ? filtered(input, source, sources(other, otherKey, 0))
                : reduced(input, source, other, otherKey));
    }

    /** Adds the semi join as far down as it pays. Below inner joins the keys reach the scan, and the joins have less to do. */
    private Plan filtered(Plan plan, Symbol key, List<KeySource> sources) {
        List<Plan> inputs = new ArrayList<>(plan.inputs());
        if (plan.node() instanceof JoinNode join
                && join.kind() == JoinKind.INNER
                && !join.condition().canFail()) {
            int side = plan.input(0).output().contains(key) ? 0 : 1;
            inputs.set(side, filtered(plan.input(side), key, sources));
        } else if (plan.isSelection() && !isTable(plan)) {
            inputs.set(0, filtered(plan.input(0), (Symbol) ((ProjectNode) plan.node()).definition(key), sources));
        }
        if (!inputs.equals(plan.inputs())) {
            return plan.withInputs(inputs);
        }
        return sources.stream()
                .filter(source -> scannedRows(source.table) <= LARGEST_TABLE * estimator.rows(plan))
                .filter(source -> source.table.symbols().stream().noneMatch(plan.output()::contains))
                .map(source -> Plan.of(
                        new JoinNode(
                                JoinKind.SEMI,
                                List.of(key),
                                List.of(source.column),
                                false,
                                Literal.TRUE,
                                plan.symbols()),
                        plan,
                        copy(source.table)))
                .filter(semi -> estimator.rows(semi) < MOST_KEPT * estimator.rows(plan))
                .min(Comparator.comparingDouble(estimator::rows))
                .orElse(plan);
    }

    /** The input's column with the same values, if a filter on it may move below this step. */
    private static @Nullable Symbol sourceOf(Plan plan, Symbol column) {
        return plan.node() instanceof UnaryNode node && node.has(UnaryNode.Trait.COMMUTES_WITH_FILTERS)
                ? node.sourceOf(column, plan.input(0).output())
                : null;
    }

    private static List<KeySource> sources(Plan plan, Symbol column, int joins) {
        if (isTable(plan)) {
            return List.of(new KeySource(plan, column));
        }
        Symbol source = sourceOf(plan, column);
        if (source != null) {
            return sources(plan.input(0), source, joins);
        }
        if (!(plan.node() instanceof JoinNode join) || joins == KnownConditions.MOST_JOINS) {
            return List.of();
        }
        int side = plan.input(0).output().contains(column) ? 0 : 1;
        int key = join.kind().keepsUnmatched(side) ? -1 : join.keys(side).indexOf(column);
        return Lists.concat(
                sources(plan.input(side), column, joins + 1),
                key < 0
                        ? List.of()
                        : sources(plan.input(1 - side), join.keys(1 - side).get(key), joins + 1));
    }

    /** Whether it is a scan that gives the same rows again, with filters and projections that cannot fail. */
    private static boolean isTable(Plan plan) {
        return plan.node() instanceof ScanNode scan
                ? scan.can(TableSnapshot.Capability.REREAD)
                : (plan.node() instanceof FilterNode || plan.node() instanceof ProjectNode)
                        && ((UnaryNode) plan.node()).has(UnaryNode.Trait.NEVER_FAILS)
                        && isTable(plan.input(0));
    }

    private double scannedRows(Plan table) {
        return table.inputs().isEmpty() ? estimator.rows(table) : scannedRows(table.input(0));
    }

    /** Plans are told apart by identity, and each has one consumer. */
    private static Plan copy(Plan plan) {
        return Plan.of(
                plan.node(), plan.inputs().stream().map(SemiJoinReduction::copy).toList());
    }
}
