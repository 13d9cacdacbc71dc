package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Finds the scans below one side of a join that could skip row groups once the other side's keys are known. */
public final class KeyRoutes {
    private static final Set<ValueType.Kind> KINDS = EnumSet.of(
            ValueType.Kind.INTEGER,
            ValueType.Kind.DECIMAL,
            ValueType.Kind.DATE,
            ValueType.Kind.TIMESTAMP,
            ValueType.Kind.STRING);

    /** The join's key at position {@code key} is this column of this scan. */
    public record Route(int key, Plan scan, Term.Column column) {}

    private KeyRoutes() {}

    /** Looks below one side of a join, 0 for the left and 1 for the right. */
    public static List<Route> below(Plan plan, int side) {
        List<Route> routes = new ArrayList<>();
        if (plan.node() instanceof Node.Join join
                && !join.nullsMatch()
                && !join.kind().keepsUnmatched(side)) {
            List<String> keys = join.keys(side);
            for (int key = 0; key < keys.size(); key++) {
                ValueType type = plan.input(side).column(keys.get(key)).type();
                if (KINDS.contains(type.kind()) && !type.isUnsigned()) {
                    follow(key, plan.input(side), keys.get(key), false, routes);
                }
            }
        }
        return routes;
    }

    /**
     * Skipping drops only some rows of the keys that will not match, so an aggregate gives those keys wrong values. That
     * is harmless unless something computes with them that can fail.
     */
    private static void follow(int key, Plan plan, String column, boolean canFail, List<Route> routes) {
        Node node = plan.node();
        if (node instanceof Node.Scan scan) {
            if (scan.footers().statistics().clustered().contains(column)) {
                routes.add(new Route(key, plan, plan.column(column)));
            }
        } else if (node instanceof Node.Project project) {
            boolean fails =
                    project.columns().stream().anyMatch(named -> named.term().canFail());
            plan.copiedColumn(column).ifPresent(source -> follow(key, plan.input(0), source, canFail || fails, routes));
        } else if (node instanceof Node.Filter filter) {
            follow(key, plan.input(0), column, canFail || filter.condition().canFail(), routes);
        } else if (node instanceof Node.Join join) {
            int side = Schemas.has(plan.input(0).schema(), column) ? 0 : 1;
            if (!join.kind().keepsUnmatched(1 - side)) {
                follow(
                        key,
                        plan.input(side),
                        column,
                        canFail || join.condition().canFail(),
                        routes);
            }
        } else if (node instanceof Node.Union
                || node instanceof Node.Repartition
                || (node instanceof Node.Aggregate aggregate
                        && !canFail
                        && aggregate.keys().contains(column))) {
            plan.inputs().forEach(input -> follow(key, input, column, canFail, routes));
        }
    }
}
