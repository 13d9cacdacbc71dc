package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a row for each group, with its keys and all of its values, of which none is null.
 *
 * @param keys at least one
 * @param order within a group, without the keys
 * @param separator what joins the values into one text, or null for a list
 * @param source the call that the user wrote, for errors
 */
public record CollectNode(
        List<Symbol> keys,
        Ordering order,
        Symbol value,
        @Nullable String separator,
        Symbol collected,
        String source) implements UnaryNode {
    @Override
    public Set<Trait> traits() {
        Set<Trait> traits = EnumSet.of(Trait.COMMUTES_WITH_FILTERS);
        if (order.keys().contains(value)) {
            traits.add(Trait.REPEATABLE);
        }
        return traits;
    }

    @Override
    public Requirements requirements() {
        List<SortOrder> orders = Lists.concat(Collections.nCopies(keys.size(), SortOrder.ASCENDING), order.orders());
        return new Requirements(Distribution.by(keys), new Ordering(Lists.concat(keys, order.keys()), orders), null);
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return Lists.concat(Lists.concat(keys, order.keys()), List.of(value));
    }

    @Override
    public RowType output(RowType input) {
        return input.select(keys).concat(RowType.of(collected));
    }

    @Override
    public @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return keys.contains(output) ? output : null;
    }

    @Override
    public String describe() {
        return "Collect " + value + " as " + collected + " by " + keys + " in the order " + order;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitCollect(this, plan);
    }
}
