package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.OffsetNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import java.util.List;
import java.util.Optional;

/** Makes a top of a sort of which a limit takes only the first few rows, and moves a limit below an offset. */
final class LimitedSorts {
    /** On a cluster a top ends in one task, where a sort has many. */
    private static final long MOST_ROWS = 1 << 16;

    private LimitedSorts() {}

    static Plan apply(Plan plan) {
        Plan below = plan.mapInputs(LimitedSorts::apply);
        return below.node() instanceof LimitNode limit
                ? limited(below.input(0), limit.rows()).orElse(below)
                : below;
    }

    /** A plan that gives just the first rows of this one, if there is a better one than a limit on top of it. */
    private static Optional<Plan> limited(Plan plan, long rows) {
        if (plan.node() instanceof SortNode sort && rows <= MOST_ROWS) {
            return Optional.of(Plan.of(new SortNode(sort.order(), Math.min(rows, sort.limit())), plan.inputs()));
        } else if (plan.node() instanceof OffsetNode offset && rows <= Long.MAX_VALUE - offset.rows()) {
            long both = rows + offset.rows();
            Plan input = plan.input(0);
            return Optional.of(Plan.of(
                    offset, limited(input, both).orElseGet(() -> Plan.of(new LimitNode(both), input))));
        }
        return plan.node() instanceof ProjectNode
                ? limited(plan.input(0), rows).map(top -> plan.withInputs(List.of(top)))
                : Optional.empty();
    }
}
