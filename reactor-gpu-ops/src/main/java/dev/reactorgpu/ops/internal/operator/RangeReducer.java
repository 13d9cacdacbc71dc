package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives the aggregate state of any runs of rows, from the state's update and merge alone. It is a segment tree that is built and read
 * a level at a time, and only as high as the longest run needs. Nothing is subtracted, so nothing cancels. Immutable.
 */
final class RangeReducer {
    static final Symbol START = Symbol.scratch("start", ValueType.INT32);

    /** The row after the last. */
    static final Symbol END = Symbol.scratch("end", ValueType.INT32);

    private static final TermBuilder T = new TermBuilder("a sliding aggregate");
    private static final Term TWO = Literal.of(2);
    private static final GroupReducer LONGEST = new GroupReducer(
            List.of(Columns.ONE_GROUP),
            List.of(StateColumn.of(
                    Symbol.scratch("longest", ValueType.INT64), Reducer.MAX, T.subtract(END, START), Reducer.MAX)));

    private final RowType state;
    private final Map<Symbol, Symbol> others = new LinkedHashMap<>();
    private final Map<Symbol, Term> updates = new LinkedHashMap<>();
    private final Map<Symbol, Term> merges = new LinkedHashMap<>();

    RangeReducer(List<StateColumn> columns) {
        state = RowType.of(StateColumn.symbols(columns));
        state.symbols().forEach(column -> others.put(column, Symbol.scratch("other", column.type())));
        for (StateColumn column : columns) {
            updates.put(column.symbol(), StateTerms.ofOneRow(column.update()));
            merges.put(column.symbol(), StateTerms.ofPair(column.merge(), others));
        }
    }

    /** Takes {@link #START} and {@link #END} of at least one run. An empty run's state is all null, which any merge skips. */
    Columns reduce(Columns rows, Columns runs) {
        long longest = (Long) requireNonNull(
                LONGEST.reduce(runs.inOneGroup()).literals().get(1).value());
        return longest == 0
                ? rows.step().nulls(state, runs.rows())
                : fromLevel(rows.compute(updates).as(state), 1, longest, runs);
    }

    /** The state of the whole segments that each run covers. Each row of {@code segments} stands for {@code width} rows. */
    private Columns fromLevel(Columns segments, long width, long longest, Columns runs) {
        KernelContext step = segments.step();
        Term first = T.divide(T.add(START, Literal.of(width - 1)), Literal.of(width));
        Term end = T.divide(END, Literal.of(width));
        Term some = T.less(first, end);
        Columns inner = 2 * width > longest
                ? step.nulls(state, runs.rows())
                : step.freeingTemporaries(() -> fromLevel(pairs(segments), 2 * width, longest, runs));
        return step.freeingTemporaries(() -> merge(
                inner,
                merge(
                        Gathers.orNull(segments, runs, T.and(some, isOdd(first)), first),
                        Gathers.orNull(segments, runs, T.and(some, isOdd(end)), T.subtract(end, Literal.of(1))))));
    }

    private static Term isOdd(Term number) {
        return T.equal(T.remainder(number, TWO), Literal.of(1));
    }

    private Columns pairs(Columns segments) {
        int count = segments.rows() / 2;
        return segments.step()
                .freeingTemporaries(
                        () -> merge(Gathers.everySecond(segments, 0, count), Gathers.everySecond(segments, 1, count)));
    }

    private Columns merge(Columns first, Columns second) {
        return second.beside(first.as(RowType.of(others.values())))
                .compute(merges)
                .as(state);
    }
}
