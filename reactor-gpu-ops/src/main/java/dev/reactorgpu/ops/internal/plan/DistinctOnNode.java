package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps one whole row of each group.
 *
 * @param keys at least one
 * @param order the row is one of the first in this order
 */
public record DistinctOnNode(List<Symbol> keys, Ordering order) implements UnaryNode {
    @Override
    public Set<Trait> traits() {
        return EnumSet.of(Trait.NEVER_FAILS);
    }

    @Override
    public Requirements requirements() {
        return Requirements.of(Distribution.by(keys)).orMergedBy(this);
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return Lists.concat(keys, order.keys());
    }

    @Override
    public String describe() {
        return "DistinctOn " + keys + (order.keys().isEmpty() ? "" : " in the order " + order);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitDistinctOn(this, plan);
    }
}
