package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import java.util.List;
import java.util.Optional;

/** Makes a top of a sort of which a limit takes only the first few rows. */
final class LimitedSorts {
    /** On a cluster a top ends in one task, where a sort has many. */
    private static final long MOST_ROWS = 1 << 16;

    private LimitedSorts() {}

    static Plan apply(Plan plan) {
        Plan below = plan.mapInputs(LimitedSorts::apply);
        return below.node() instanceof LimitNode limit && limit.rows() <= MOST_ROWS
                ? limited(below.input(0), limit.rows()).orElse(below)
                : below;
    }

    private static Optional<Plan> limited(Plan plan, long rows) {
        if (plan.node() instanceof SortNode sort) {
            return Optional.of(Plan.of(new SortNode(sort.order(), Math.min(rows, sort.limit())), plan.inputs()));
        }
        return plan.node() instanceof ProjectNode
                ? limited(plan.input(0), rows).map(top -> plan.withInputs(List.of(top)))
                : Optional.empty();
    }
}
