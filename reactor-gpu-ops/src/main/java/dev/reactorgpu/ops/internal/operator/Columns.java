package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Columns inside a running step, which owns them. Unlike the kernels, the methods also take no rows. */
public record Columns(KernelContext step, Batch batch, RowType type) {
    public static final Symbol ROW_NUMBER = Symbol.scratch("row", ValueType.INT32);
    public static final RowType ROW_NUMBERS = RowType.of(ROW_NUMBER);

    /** For the argument of {@link #filter}. */
    public static final Symbol MASK = Symbol.scratch("kept", ValueType.BOOL);

    /** The key of {@link #inOneGroup}. */
    public static final Symbol ONE_GROUP = Symbol.scratch("all", ValueType.BOOL);

    public int rows() {
        return batch.rows();
    }

    public Kernels.Typed typed() {
        return new Kernels.Typed(batch, type);
    }

    /** The same columns in the same order, as other symbols. */
    public Columns as(RowType other) {
        return new Columns(step, batch, other);
    }

    public Columns select(List<Symbol> columns) {
        return step.own(
                step.backend()
                        .select(batch, columns.stream().mapToInt(type::indexOf).toArray()),
                type.select(columns));
    }

    public Columns among(Predicate<Symbol> wanted) {
        return select(Lists.filter(type.symbols(), wanted));
    }

    public Columns beside(Columns right) {
        return step.own(step.backend().beside(batch, right.batch), type.concat(right.type));
    }

    /** Exactly the target's columns, with nulls for those that are not here. */
    public Columns conform(RowType target) {
        List<Symbol> missing = Lists.filter(target.symbols(), column -> !type.contains(column));
        Columns all = missing.isEmpty() ? this : beside(step.nulls(target.select(missing), rows()));
        return all.select(target.symbols()).as(target);
    }

    /** Columns that are only passed on are shared, and the others are computed together. */
    public Columns project(List<Symbol> columns, Map<Symbol, Term> assignments) {
        RowType result = type.project(columns, assignments);
        if (rows() == 0) {
            return step.nulls(result, 0);
        }
        Map<Term, Integer> computed = new LinkedHashMap<>();
        int[] positions = new int[columns.size()];
        for (int i = 0; i < positions.length; i++) {
            Term term = assignments.getOrDefault(columns.get(i), columns.get(i));
            positions[i] = term instanceof Symbol source
                    ? type.indexOf(source)
                    : computed.computeIfAbsent(term, unused -> type.size() + computed.size());
        }
        Batch all = batch;
        if (!computed.isEmpty()) {
            Batch values = step.temporary(step.kernels().evaluate(typed(), List.copyOf(computed.keySet())));
            all = step.temporary(step.backend().beside(batch, values));
        }
        return step.own(step.backend().select(all, positions), result);
    }

    /** Only these columns, in the map's order. */
    public Columns compute(Map<Symbol, Term> assignments) {
        return project(List.copyOf(assignments.keySet()), assignments);
    }

    public Columns compute(Symbol column, Term term) {
        return compute(Map.of(column, term));
    }

    /** Adds columns at the end, in the map's order. */
    public Columns with(Map<Symbol, Term> added) {
        return project(Lists.concat(type.symbols(), added.keySet()), added);
    }

    /** Adds a key that all rows share. */
    public Columns inOneGroup() {
        return with(Map.of(ONE_GROUP, Literal.TRUE));
    }

    /** Keeps the rows for which the one column of {@code mask} is true. */
    public Columns filter(Columns mask) {
        if (rows() == 0) {
            return this;
        }
        // A kernel needs a column to filter.
        return type.size() == 0
                ? mask.filter(mask).select(List.of())
                : step.own(step.kernels().filter(batch, mask.batch), type);
    }

    /** Rows in the order of their buckets, with where each bucket begins and then the row count. */
    public record Bucketed(Columns rows, int[] bounds) {}

    /** Arranges the rows by a hash of their keys. There must be some. */
    public Bucketed byHash(List<Symbol> keys, int buckets, int seed) {
        Backend.Groups groups = step.kernels().partition(select(keys).batch, buckets, seed);
        return new Bucketed(gather(step.own(groups.order(), ROW_NUMBERS)), groups.bounds());
    }

    public Columns gather(Columns rowNumbers) {
        return rowNumbers.rows() == 0
                ? step.nulls(type, 0)
                : step.own(step.kernels().gather(batch, rowNumbers.batch), type);
    }

    public Columns take(RowRanges ranges) {
        return ranges.rows() == 0
                ? step.nulls(type, 0)
                : step.own(step.kernels().take(batch, ranges), type);
    }

    public Columns slice(int from, int to) {
        return to - from == rows() ? this : take(RowRanges.of(from, to));
    }

    /** A copy that the caller owns. It waits for the stream. */
    public HostTable download() {
        return step.backend().download(batch, type.schema(), step.engine()::transferBuffer);
    }

    /** The values, column after column. It waits for the stream. */
    public List<Literal> literals() {
        List<Literal> values = new ArrayList<>();
        try (HostTable host = download()) {
            for (int i = 0; i < type.size(); i++) {
                ValueType column = type.symbols().get(i).type();
                Values.Reader reader = Cells.reader(host.column(i), column);
                for (int row = 0; row < host.rows(); row++) {
                    values.add(new Literal(reader.at(row), column));
                }
            }
        }
        return values;
    }

    /** The row numbers in the order of these keys. There must be rows. */
    public Columns sortOrder(List<Symbol> keys, List<SortOrder> orders) {
        return step.own(step.kernels().sortOrder(select(keys).typed(), orders), ROW_NUMBERS);
    }

    /** A hash table over all these columns. There must be rows. */
    public Columns index() {
        return step.own(step.kernels().index(batch), Kernels.INDEX);
    }
}
