package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.plan.Query;

/** The order of the rules. */
public final class Optimizer {
    private Optimizer() {}

    /** The result still lacks the sorts and exchanges that {@link EnforceRequirements} adds. It is safe to optimise it again. */
    public static Query optimize(Query written) {
        Query narrow = ColumnPruning.apply(
                SharedFilters.apply(written.map(OuterJoins::apply)).map(LimitedSorts::apply));
        PlanEstimator estimator = new PlanEstimator(narrow);
        Query ordered = narrow.map(new SemiJoinPushdown(estimator)::apply)
                .map(new JoinOrder(estimator)::apply)
                .map(new SemiJoinReduction(estimator)::apply);
        Query pruned = ordered.equals(narrow) ? narrow : ColumnPruning.apply(ordered);
        return SharedMatches.apply(pruned, estimator).map(Duplicates::apply).map(GroupedScans::apply);
    }
}
