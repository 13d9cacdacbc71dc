package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * An as-of join over the union of its sides. Each left row is paired with the last right row before it, if they meet the condition.
 *
 * @param keys rows can only match if these are equal
 * @param order begins with the keys
 * @param isRight tells the sides apart, and is never null
 * @param match the columns of the right row in a pair, from those of the input
 * @param condition on the left row's columns and the match's
 * @param outer whether a left row without a match comes out too
 */
public record AsOfNode(
        List<Symbol> keys,
        Ordering order,
        Symbol isRight,
        ProjectNode match,
        Term condition,
        boolean outer,
        RowType columns)
        implements UnaryNode {
    /** Right rows that tie can come in either order. */
    @Override
    public Set<Trait> traits() {
        return EnumSet.of(Trait.KEEPS_ORDER);
    }

    @Override
    public Requirements requirements() {
        return new Requirements(Distribution.by(keys), order, null);
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        List<Symbol> read = new ArrayList<>(Lists.concat(order.keys(), match.reads(input)));
        read.add(isRight);
        read.addAll(Lists.filter(condition.symbols(), input::contains));
        return read;
    }

    @Override
    public RowType output(RowType input) {
        return columns;
    }

    @Override
    public UnaryNode narrowedTo(List<Symbol> needed) {
        Set<Symbol> used = new HashSet<>(Lists.concat(needed, condition.symbols()));
        ProjectNode narrow = ProjectNode.of(Lists.filter(match.columns(), used::contains), match::definition);
        return new AsOfNode(keys, order, isRight, narrow, condition, outer, columns.select(needed));
    }

    @Override
    public String describe() {
        return "AsOfJoin " + (outer ? "left" : "inner") + " in the order " + order + " where " + condition;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitAsOf(this, plan);
    }
}
