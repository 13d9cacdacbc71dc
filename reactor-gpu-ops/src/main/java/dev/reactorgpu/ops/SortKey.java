package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.SortOrder;

/** A value to sort by, from {@link Expr#asc} or {@link Expr#desc}. Strings sort by their code points. */
public final class SortKey {
    final UnresolvedExpr.Sorted unresolved;
    private final Expr value;

    SortKey(Expr value, boolean descending, boolean nullsFirst) {
        this.value = value;
        unresolved = new UnresolvedExpr.Sorted(value.unresolved, new SortOrder(descending, nullsFirst));
    }

    public SortKey nullsFirst() {
        return new SortKey(value, unresolved.order().descending(), true);
    }

    @Override
    public String toString() {
        return unresolved.toString();
    }
}
