package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.FloatKeyFunctions;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.Threshold;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.List;

/** A scan that could skip rows once a top knows some of its best, because this column of it is the top's first key. */
public record ThresholdTarget(Plan scan, Symbol column) {
    /** The best keys lie on the heap. */
    private static final long MOST_ROWS = 1 << 14;

    /** Looks through filters, projections and unions. None of them depends on the order of its rows, or on which others there are. */
    public static List<ThresholdTarget> below(SortNode top, Plan plan) {
        Symbol key = top.order().keys().get(0);
        return top.limit() > 0 && top.limit() <= MOST_ROWS && Threshold.suits(key.type())
                ? in(plan.input(0), key)
                : List.of();
    }

    private static List<ThresholdTarget> in(Plan plan, Symbol column) {
        PlanNode node = plan.node();
        if (node instanceof ScanNode scan) {
            return scan.can(TableSnapshot.Capability.REREAD) ? List.of(new ThresholdTarget(plan, column)) : List.of();
        } else if (node instanceof ProjectNode project) {
            Term term = project.definition(column);
            // Comparisons treat all NaNs alike, and both zeroes.
            Term value =
                    term instanceof Term.Call call && call.is(FloatKeyFunctions.CANONICAL) ? call.argument(0) : term;
            return value instanceof Symbol source ? in(plan.input(0), source) : List.of();
        }
        return node instanceof FilterNode || node instanceof UnionNode
                ? plan.inputs().stream()
                        .flatMap(input -> in(input, column).stream())
                        .toList()
                : List.of();
    }
}
