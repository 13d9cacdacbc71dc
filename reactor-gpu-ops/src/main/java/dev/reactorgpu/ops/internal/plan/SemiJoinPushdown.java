package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Term;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Moves a selective semi join on an aggregate's keys below it, so that the groups which it drops are never made. */
final class SemiJoinPushdown {
    /** Below the aggregate the join looks up more rows, so it must drop most of them. */
    private static final double MOST_KEPT = 0.5;

    private final Estimates estimates;

    SemiJoinPushdown(Estimates estimates) {
        this.estimates = estimates;
    }

    Plan apply(Plan plan) {
        if (plan.node() instanceof Node.Join join
                && join.kind() == JoinKind.SEMI
                && join.condition().equals(Term.Literal.TRUE)) {
            Optional<Plan> moved = below(plan.input(0), join.leftKeys(), join, plan.input(1));
            if (moved.isPresent()) {
                return moved.get().mapInputs(this::apply).select(plan.names());
            }
        }
        return plan.mapInputs(this::apply);
    }

    /** The same plan with the join below its first aggregate, if only steps that keep the keys lead there. */
    private Optional<Plan> below(Plan plan, List<String> keys, Node.Join join, Plan right) {
        Node node = plan.node();
        Optional<Plan> input = Optional.empty();
        if (node instanceof Node.Aggregate aggregate && aggregate.keys().containsAll(keys)) {
            input = selective(plan.input(0), keys, join, right);
        } else if (node instanceof Node.Filter) {
            input = below(plan.input(0), keys, join, right);
        } else if (node instanceof Node.Project) {
            List<String> sources = keys.stream()
                    .flatMap(key -> plan.copiedColumn(key).stream())
                    .toList();
            input = sources.size() == keys.size() ? below(plan.input(0), sources, join, right) : input;
        }
        return input.map(changed -> Plan.of(node, changed));
    }

    private Optional<Plan> selective(Plan rows, List<String> keys, Node.Join join, Plan right) {
        if (!Collections.disjoint(rows.names(), right.names())) {
            return Optional.empty();
        }
        Plan kept = Plan.of(
                new Node.Join(JoinKind.SEMI, keys, join.rightKeys(), join.nullsMatch(), join.condition(), rows.names()),
                rows,
                right);
        return Optional.of(kept)
                .filter(semi -> estimates.guess(semi).rows()
                        < MOST_KEPT * estimates.guess(rows).rows());
    }
}
