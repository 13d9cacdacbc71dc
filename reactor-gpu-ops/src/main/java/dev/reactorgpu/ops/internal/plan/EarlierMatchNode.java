package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Gives each row's id, the id of the most similar earlier row of its cluster, and their cosine. Without one above 0, those
 * are its own id and 0. The cosine of a row without a cluster is null.
 *
 * @param vectors a {@link Matrix} of unit vectors
 * @param order begins with the int32 cluster, with nulls last
 */
public record EarlierMatchNode(Symbol vectors, int width, Ordering order, Symbol id, Symbol match, Symbol cosine)
        implements UnaryNode {
    public Symbol cluster() {
        return order.keys().get(0);
    }

    @Override
    public Set<Trait> traits() {
        return EnumSet.of(Trait.NEVER_FAILS);
    }

    @Override
    public Requirements requirements() {
        return Requirements.of(Distribution.by(List.of(cluster())));
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return Lists.concat(List.of(vectors, id), order.keys());
    }

    @Override
    public RowType output(RowType input) {
        return RowType.of(id, match, cosine);
    }

    @Override
    public String describe() {
        return "Match with earlier vectors in the order " + order;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitEarlierMatch(this, plan);
    }
}
