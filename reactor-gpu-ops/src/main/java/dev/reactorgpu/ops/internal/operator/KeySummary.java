package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The values that one key of a join's build side has, without nulls.
 *
 * @param isRange whether the values are only the least and the greatest
 */
public record KeySummary(List<Term.Literal> values, boolean isRange) {
    /** A scan compares each row group with each value. */
    private static final int MOST_VALUES = 256;

    private static final TermBuilder T = new TermBuilder("a join's keys");

    /** A condition that every value which can match meets. */
    public Term on(Symbol column) {
        if (values.isEmpty()) {
            return T.call(ComparisonFunctions.IN_SORTED, ValueType.BOOL, column);
        }
        return isRange
                ? T.and(T.lessOrEqual(values.get(0), column), T.lessOrEqual(column, values.get(1)))
                : ComparisonFunctions.IN.resolve(T, Lists.concat(List.of(column), values));
    }

    /** Of one column with rows. Empty if the host cannot hold its values. */
    static Optional<KeySummary> of(Columns values) {
        boolean isRange = values.rows() > MOST_VALUES;
        List<Term.Literal> found =
                Lists.filter((isRange ? range(values) : values).literals(), literal -> literal.value() != null);
        return found.stream().anyMatch(literal -> Values.mayBeGarbled(literal.value()))
                ? Optional.empty()
                : Optional.of(new KeySummary(found, isRange));
    }

    private static Columns range(Columns values) {
        Symbol key = values.type().symbols().get(0);
        List<StateColumn> ends = Stream.of(Reducer.MIN, Reducer.MAX)
                .map(end -> StateColumn.of(Symbol.scratch("end", key.type()), end, key, end))
                .toList();
        return GroupReducer.reduceAll(values, ends);
    }
}
