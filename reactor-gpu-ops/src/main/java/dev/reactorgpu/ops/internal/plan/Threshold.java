package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A value of a top's first key that at least as many rows reach as the top gives.
 *
 * @param admitsTies whether a further row with this very value may still be needed
 */
public record Threshold(Term.Literal value, SortOrder order, boolean admitsTies) {
    private static final Set<ValueType.Kind> KINDS = EnumSet.of(
            ValueType.Kind.INTEGER,
            ValueType.Kind.DECIMAL,
            ValueType.Kind.FLOAT,
            ValueType.Kind.DATE,
            ValueType.Kind.TIMESTAMP,
            ValueType.Kind.STRING);
    private static final TermBuilder T = new TermBuilder("a top");

    /** Whether the host orders the type's values as the kernels and the sources do. */
    public static boolean suits(ValueType type) {
        return KINDS.contains(type.kind()) && !type.isUnsigned();
    }

    /** A condition that every row which is still needed meets, unless that says nothing. */
    public Optional<Term> on(Symbol column) {
        if (value.value() == null) {
            return order.nullsFirst() ? Optional.of(T.isNull(column)) : Optional.empty();
        }
        Term before = T.call(
                admitsTies ? ComparisonFunctions.LESS_OR_EQUAL : ComparisonFunctions.LESS,
                ValueType.BOOL,
                order.descending() ? value : column,
                order.descending() ? column : value);
        return Optional.of(order.nullsFirst() ? T.or(List.of(T.isNull(column), before)) : before);
    }
}
