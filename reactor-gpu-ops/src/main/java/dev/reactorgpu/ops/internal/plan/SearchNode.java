package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Gives each query's best matches among the rows of one task, with the scores of {@link VectorKernels#top}.
 *
 * @param columns the query's number, the match's place from 1, its id and its score
 */
public record SearchNode(
        Symbol vectors, VectorColumn column, Symbol id, HostMatrix queries, int k, boolean dot, RowType columns)
        implements UnaryNode {
    @Override
    public Set<Trait> traits() {
        return EnumSet.noneOf(Trait.class);
    }

    @Override
    public Requirements requirements() {
        return Requirements.NONE;
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return List.of(vectors, id);
    }

    @Override
    public RowType output(RowType input) {
        return columns;
    }

    @Override
    public String describe() {
        return "Search " + vectors + " for the best " + k + " of each of " + queries.rows() + " queries";
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitSearch(this, plan);
    }
}
