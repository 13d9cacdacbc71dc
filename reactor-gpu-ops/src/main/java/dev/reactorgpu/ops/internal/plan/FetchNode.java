package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a source whose ids its input has, in any order. It may give other rows of the source too. It is planned only within one
 * process, and only for a few ids.
 *
 * @param columns labelled with their names in the source
 */
public record FetchNode(TableSnapshot table, Symbol rowId, RowType columns) implements UnaryNode {
    @Override
    public Set<Trait> traits() {
        return Set.of();
    }

    @Override
    public Requirements requirements() {
        return Requirements.of(new Distribution.Single());
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return List.of(rowId);
    }

    @Override
    public RowType output(RowType input) {
        return columns;
    }

    @Override
    public @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return null;
    }

    @Override
    public String describe() {
        return "Fetch " + columns + " by " + rowId;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitFetch(this, plan);
    }
}
