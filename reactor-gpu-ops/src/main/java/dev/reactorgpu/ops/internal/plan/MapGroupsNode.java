package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A user's function over each group of rows with equal keys.
 *
 * @param names the keys as the user knows them, which are among the arguments
 * @param keys the same, in a form that is fit to compare
 * @param arguments the columns that the function gets, under their labels
 * @param columns the new ones that it gives
 * @param pregrouped whether the input comes group after group already, and no group is in two tasks
 */
public record MapGroupsNode(
        FunctionRunner.Factory function,
        List<Symbol> names,
        List<Symbol> keys,
        List<Symbol> arguments,
        RowType columns,
        boolean pregrouped)
        implements UnaryNode {
    public MapGroupsNode withFunction(FunctionRunner.Factory other) {
        return new MapGroupsNode(other, names, keys, arguments, columns, pregrouped);
    }

    public MapGroupsNode onPregroupedInput() {
        return new MapGroupsNode(function, names, keys, arguments, columns, true);
    }

    /** It is not repeatable, because the function sees the order of a group's rows. */
    @Override
    public Set<Trait> traits() {
        return EnumSet.noneOf(Trait.class);
    }

    @Override
    public Requirements requirements() {
        return pregrouped
                ? Requirements.NONE
                : new Requirements(
                        new Distribution.Hashed(keys),
                        new Ordering(keys, Collections.nCopies(keys.size(), SortOrder.ASCENDING)),
                        null);
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return Lists.concat(arguments, keys);
    }

    @Override
    public RowType output(RowType input) {
        return columns;
    }

    @Override
    public String describe() {
        return "Function " + columns + " over groups by " + names + (pregrouped ? ", as the source has them" : "");
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitMapGroups(this, plan);
    }
}
