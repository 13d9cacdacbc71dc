package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.Collection;
import java.util.List;

/** Avoids making repeated rows that nothing counts, and looking for them where there are none. It needs pruned columns. */
final class Duplicates {
    private Duplicates() {}

    static Plan apply(Plan plan) {
        return apply(plan, true);
    }

    /** Takes whether it matters how often the plan gives a row. */
    private static Plan apply(Plan plan, boolean counted) {
        if (plan.node() instanceof AggregateNode distinct && distinct.state().isEmpty()) {
            return isUnique(plan.input(0), distinct.keys())
                    ? apply(plan.input(0), true).select(plan.symbols())
                    : plan.mapInputs(input -> apply(input, false));
        } else if (plan.node() instanceof JoinNode join) {
            for (int side = 0; side < 2 && !counted && join.kind() == JoinKind.INNER; side++) {
                if (plan.input(side).output().containsAll(join.columns())) {
                    JoinNode semi = join.withKind(JoinKind.SEMI).withKeys(join.keys(side), join.keys(1 - side));
                    return Plan.of(semi, apply(plan.input(side), true), apply(plan.input(1 - side), false));
                }
            }
            return plan.withInputs(List.of(
                    apply(plan.input(0), true), apply(plan.input(1), join.kind().pairs())));
        }
        boolean passes = plan.node() instanceof ProjectNode
                || plan.node() instanceof FilterNode
                || plan.node() instanceof UnionNode;
        return plan.mapInputs(input -> apply(input, counted || !passes));
    }

    /** Whether no two rows are known to be equal in these columns. */
    private static boolean isUnique(Plan plan, Collection<Symbol> columns) {
        if (plan.node() instanceof AggregateNode aggregate) {
            return columns.containsAll(aggregate.keys());
        } else if (plan.node() instanceof ProjectNode project) {
            return isUnique(
                    plan.input(0),
                    columns.stream()
                            .map(project::definition)
                            .filter(Symbol.class::isInstance)
                            .map(Symbol.class::cast)
                            .toList());
        }
        return (plan.node() instanceof FilterNode
                        || (plan.node() instanceof JoinNode join && !join.kind().pairs()))
                && isUnique(plan.input(0), Lists.filter(columns, plan.input(0).output()::contains));
    }
}
