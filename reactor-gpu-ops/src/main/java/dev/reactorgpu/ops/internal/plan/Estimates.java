package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Schemas;

/** Rough sizes. They only say which side of a join to try first, and real sizes overrule them. */
public final class Estimates {
    private static final double KEPT_BY_FILTER = 0.25;
    private static final double KEPT_BY_AGGREGATE = 0.25;

    private final Query query;

    public Estimates(Query query) {
        this.query = query;
    }

    /** Returns NaN if the size depends on a user's flux. */
    public double bytes(Plan plan) {
        return rows(plan) * Schemas.rowBytes(plan.schema());
    }

    public boolean prefersLeft(Plan join) {
        return bytes(join.input(0)) < bytes(join.input(1));
    }

    private double rows(Plan plan) {
        Node node = plan.node();
        if (node instanceof Node.Scan scan) {
            return scan.rows();
        } else if (node instanceof Node.Shared shared) {
            return rows(query.shared().get(shared.number()));
        } else if (node instanceof Node.Input) {
            return Double.NaN;
        } else if (node instanceof Node.SingleRow) {
            return 1;
        }
        double first = rows(plan.input(0));
        if (node instanceof Node.Join join) {
            double second = join.kind().pairs() ? rows(plan.input(1)) : 1;
            return join.leftKeys().isEmpty() ? first * second : Math.max(first, second);
        } else if (node instanceof Node.Union) {
            return first
                    + plan.inputs().stream().skip(1).mapToDouble(this::rows).sum();
        } else if (node instanceof Node.Limit limit) {
            return Math.min(first, (double) limit.rows());
        } else if (node instanceof Node.Sort sort) {
            return Math.min(first, (double) sort.limit());
        }
        return first
                * (node instanceof Node.Filter
                        ? KEPT_BY_FILTER
                        : node instanceof Node.Aggregate ? KEPT_BY_AGGREGATE : 1);
    }
}
