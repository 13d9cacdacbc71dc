package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.bind.Syntax;
import dev.reactorgpu.ops.internal.kernel.Kernels;

/** A value to sort by, from {@link Expr#asc} or {@link Expr#desc}. Strings sort by their code points. */
public final class SortKey {
    final Syntax.SortKey syntax;
    private final Expr value;

    SortKey(Expr value, boolean descending, boolean nullsFirst) {
        this.value = value;
        syntax = new Syntax.SortKey(value.syntax, new Kernels.Order(descending, nullsFirst));
    }

    public SortKey nullsFirst() {
        return new SortKey(value, syntax.order().descending(), true);
    }
}
