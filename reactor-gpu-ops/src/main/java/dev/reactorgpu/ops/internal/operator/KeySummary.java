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
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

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

    /** Borrows the tables, and tells each listener about the key at its position, all in one step. */
    static Mono<Void> announce(
            OperatorContext context,
            List<PartitionedTable> build,
            List<Symbol> keys,
            Map<Integer, Consumer<KeySummary>> listeners) {
        List<PartitionedTable> own = build.stream().map(context.query()::share).toList();
        return context.once(own, MemoryEstimate.timesInput(2), step -> {
                    listeners.forEach((key, listener) -> {
                        Columns values = step.concatenate(own.stream()
                                .map(step::open)
                                .map(rows -> rows.select(List.of(keys.get(key))))
                                .toList());
                        boolean isRange = values.rows() > MOST_VALUES;
                        List<Term.Literal> found = Lists.filter(
                                (isRange ? range(values) : values).literals(), literal -> literal.value() != null);
                        if (found.stream().noneMatch(literal -> Values.mayBeGarbled(literal.value()))) {
                            listener.accept(new KeySummary(found, isRange));
                        }
                    });
                    return List.of();
                })
                .then();
    }

    private static Columns range(Columns values) {
        Symbol key = values.type().symbols().get(0);
        List<StateColumn> ends = Stream.of(Reducer.MIN, Reducer.MAX)
                .map(end -> StateColumn.of(Symbol.scratch("end", key.type()), end, key, end))
                .toList();
        return new GroupReducer(List.of(Columns.ONE_GROUP), ends)
                .reduce(values.inOneGroup())
                .select(StateColumn.symbols(ends));
    }
}
