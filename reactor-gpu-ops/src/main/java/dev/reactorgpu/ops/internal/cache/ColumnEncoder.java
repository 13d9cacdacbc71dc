package dev.reactorgpu.ops.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.Reductions;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.GroupReducer;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures one column of a segment, and stores it as narrowly as its values allow. */
final class ColumnEncoder {
    private static final int SAMPLE = 1 << 16;

    /** If more of a sample's texts than this differ, the others are not worth a look. */
    private static final double MOSTLY_DIFFERENT = 0.98;

    /** A dictionary needs so many rows for each entry. */
    private static final int LEAST_REPEATS = 2;

    /** The ends of a longer dictionary are not looked for. */
    private static final int MOST_ENTRIES_TO_MEASURE = 1 << 16;

    private ColumnEncoder() {}

    /** Takes one column with rows. The step's result must own the tables. */
    static StoredColumn encode(Columns values) {
        Symbol column = values.type().symbols().get(0);
        ValueType type = column.type();
        long bytes = values.batch().bytes();
        Columns dictionary = type.is(Kind.STRING) || type.is(Kind.BINARY) ? dictionary(values) : null;
        if (dictionary == null) {
            boolean ordered = type.isComparable()
                    && type.width() > 0
                    && !type.is(Kind.NULL)
                    && !(type.isUnsigned() && type.width() == Long.BYTES);
            ColumnSummary summary = summarize(values, ordered ? values : null);
            return narrowed(values, summary.range(), null, summary, bytes);
        }
        KernelContext step = values.step();
        Columns codes = step.own(
                step.kernels().find(dictionary.index().batch(), dictionary.batch(), values.batch(), true),
                Columns.ROW_NUMBERS);
        ColumnSummary summary = summarize(
                values, type.is(Kind.STRING) && dictionary.rows() <= MOST_ENTRIES_TO_MEASURE ? dictionary : null);
        return narrowed(
                codes,
                Optional.of(new TableStatistics.Range(0, dictionary.rows() - 1L)),
                step.keep(dictionary, null),
                summary,
                bytes);
    }

    /** Each value once, with null among them, if they repeat enough. */
    private static @Nullable Columns dictionary(Columns values) {
        GroupReducer distinct = new GroupReducer(values.type().symbols(), List.of());
        if (values.rows() > 4 * SAMPLE
                && distinct.reduce(values.take(RowRanges.evenly(values.rows(), SAMPLE)))
                                .rows()
                        > MOSTLY_DIFFERENT * SAMPLE) {
            return null;
        }
        Columns entries = distinct.reduce(values);
        return (long) LEAST_REPEATS * entries.rows() <= values.rows() ? entries : null;
    }

    /** Takes a column of the same symbol that has the least and the greatest value, if those are wanted. */
    private static ColumnSummary summarize(Columns values, @Nullable Columns ends) {
        Symbol column = values.type().symbols().get(0);
        long nulls = values.rows()
                - (Long) requireNonNull(
                        reduce(values, Reductions.count(column)).get(0).value());
        List<Term.Literal> found =
                ends == null ? List.of() : reduce(ends, Reductions.min(column), Reductions.max(column));
        boolean usable =
                !found.isEmpty() && found.stream().map(Term.Literal::value).allMatch(Values::suitsAsBound);
        return usable
                ? new ColumnSummary(
                        values.rows(), nulls, found.get(0).value(), found.get(1).value())
                : new ColumnSummary(values.rows(), nulls, null, null);
    }

    private static List<Term.Literal> reduce(Columns values, Term... reductions) {
        List<StateColumn> state = Stream.of(reductions)
                .map(term -> new StateColumn(Symbol.scratch("summary", term.type()), term, term))
                .toList();
        return GroupReducer.reduceAll(values, state).literals();
    }

    private static StoredColumn narrowed(
            Columns values,
            Optional<TableStatistics.Range> range,
            @Nullable PartitionedTable dictionary,
            ColumnSummary summary,
            long bytes) {
        Symbol column = values.type().symbols().get(0);
        for (int width = 1; range.isPresent() && width < column.type().width(); width *= 2) {
            long spread = range.get().max() - range.get().min();
            if (width == Long.BYTES || spread >>> (Byte.SIZE * width) == 0) {
                long base = width == Long.BYTES ? 0 : range.get().min() + (1L << (Byte.SIZE * width - 1));
                ValueType type = ValueType.integer(width);
                Columns narrow = values.compute(Symbol.scratch("stored", type), Rebase.of(column, -base, type));
                return new StoredColumn(
                        values.step().keep(narrow, null), OptionalLong.of(base), dictionary, summary, bytes);
            }
        }
        return new StoredColumn(values.step().keep(values, null), OptionalLong.empty(), dictionary, summary, bytes);
    }
}
