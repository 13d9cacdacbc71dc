package dev.reactorgpu.ops.internal.execution;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.optimizer.PlanEstimator;
import dev.reactorgpu.ops.internal.optimizer.ThresholdTarget;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.StagedCondition;
import java.util.List;
import java.util.StringJoiner;

/** Spells out a plan as it was written and as it will run. */
public final class Explain {
    private Explain() {}

    public static String of(Plan plan) {
        Query logical = Query.of(plan);
        Query physical = QueryExecution.physical(logical);
        PlanEstimator estimator = new PlanEstimator(physical);
        return "Logical plan\n" + logical.render(step -> step.node().describe()).indent(2) + "Physical plan\n"
                + physical.render(step -> step.node().describe() + notes(step, estimator))
                        .indent(2);
    }

    private static String notes(Plan plan, PlanEstimator estimator) {
        StringJoiner notes = new StringJoiner("; ", "  {", "}").setEmptyValue("");
        PlanNode node = plan.node();
        if (node instanceof JoinNode join) {
            notes.add(
                    join.keepsLeftOrder()
                            ? "broadcast, in the order of the left side"
                            : "broadcast or partitioned, trying the " + (estimator.prefersLeft(plan) ? "left" : "right")
                                    + " side first");
        } else if (node instanceof AggregateNode) {
            notes.add("partial, then merged or partitioned");
        } else if (node instanceof SortNode sort) {
            notes.add("in memory or external");
            if (!ThresholdTarget.below(sort, plan).isEmpty()) {
                notes.add("passes its threshold to the scan");
            }
        } else if (node instanceof FilterNode filter) {
            List<Term> stages = StagedCondition.of(filter.condition()).stages();
            if (stages.size() > 1) {
                notes.add("first " + stages.get(0));
            }
            if (DynamicFilters.isTestedFirst(filter, plan, estimator)) {
                notes.add("its columns are read first while that pays");
            }
        }
        if (node instanceof JoinNode || node instanceof FilterNode) {
            notes.add("keeps " + plan.symbols());
        }
        double bytes = estimator.bytes(plan);
        if (!Double.isNaN(bytes)) {
            notes.add("about " + Sizes.format((long) bytes));
        }
        return notes.toString();
    }
}
