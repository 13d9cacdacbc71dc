package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Drops the first rows. */
public record OffsetNode(long rows) implements UnaryNode {
    @Override
    public Set<Trait> traits() {
        return EnumSet.of(Trait.KEEPS_ORDER, Trait.NEVER_FAILS);
    }

    @Override
    public Requirements requirements() {
        return Requirements.of(new Distribution.Single());
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return List.of();
    }

    @Override
    public String describe() {
        return "Offset " + rows;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitOffset(this, plan);
    }
}
