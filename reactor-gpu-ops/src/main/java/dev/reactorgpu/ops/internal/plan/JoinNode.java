package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.List;
import java.util.Locale;

/**
 * The two sides share no column, and their keys have the same types. Without keys, all rows pair up. Methods take a side as 0 for the
 * left and 1 for the right.
 */
public record JoinNode(
        JoinKind kind,
        List<Symbol> leftKeys,
        List<Symbol> rightKeys,
        boolean nullsMatch,
        Term condition,
        List<Symbol> columns)
        implements PlanNode {
    public List<Symbol> keys(int side) {
        return side == 0 ? leftKeys : rightKeys;
    }

    /** How both sides must be spread, and alike, unless one of them {@link #mayBroadcast may go to every task}. */
    public Distribution requiredDistribution(int side) {
        return Distribution.by(keys(side));
    }

    /** A side whose rows come out on their own would have them come out of every task. */
    public boolean mayBroadcast(int side) {
        return (side == 0 ? kind.left() : kind.right()) == JoinKind.Keep.NONE && !(side == 0 && keepsLeftOrder());
    }

    /** Whether its rows come in the order of the left side, which must then stream past the right one. */
    public boolean keepsLeftOrder() {
        return kind == JoinKind.SCALAR;
    }

    public JoinNode withKind(JoinKind other) {
        return new JoinNode(other, leftKeys, rightKeys, nullsMatch, condition, columns);
    }

    public JoinNode withKeys(List<Symbol> left, List<Symbol> right) {
        return new JoinNode(kind, left, right, nullsMatch, condition, columns);
    }

    public JoinNode withCondition(Term other) {
        return new JoinNode(kind, leftKeys, rightKeys, nullsMatch, other, columns);
    }

    public JoinNode withColumns(List<Symbol> others) {
        return new JoinNode(kind, leftKeys, rightKeys, nullsMatch, condition, others);
    }

    /** The input columns that it needs, whatever is needed of it. */
    public List<Symbol> reads() {
        return Lists.concat(Lists.concat(leftKeys, rightKeys), condition.symbols());
    }

    @Override
    public RowType output(List<RowType> inputs) {
        RowType left = kind.keepsUnmatched(1) ? inputs.get(0).nullable() : inputs.get(0);
        RowType right = kind.keepsUnmatched(0) ? inputs.get(1).nullable() : inputs.get(1);
        return left.concat(right).select(columns);
    }

    @Override
    public String describe() {
        return "Join " + kind.name().toLowerCase(Locale.ROOT)
                + (leftKeys.isEmpty() ? " without keys" : " on " + leftKeys + " = " + rightKeys)
                + (condition.equals(Literal.TRUE) ? "" : " where " + condition);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitJoin(this, plan);
    }
}
