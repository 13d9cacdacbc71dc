package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One stage of a pipeline, which gives at most one row for each row and keeps their order. A column that a stage adds hides an earlier one
 * of that symbol.
 *
 * @param <T> how it holds the tables that it looks rows up in
 */
public sealed interface RowStage<T> {
    /** The columns of the stages before that it reads. */
    Collection<Symbol> reads();

    Collection<Symbol> adds();

    default List<T> tables() {
        return List.of();
    }

    /** What it computes for each row. */
    default Collection<Term> terms() {
        return List.of();
    }

    /** The same stage, with its tables in another form. */
    <U> RowStage<U> map(Function<T, U> change);

    /** Keeps the rows for which the condition is true. */
    record Filter<T>(Term condition) implements RowStage<T> {
        @Override
        public Collection<Symbol> reads() {
            return condition.symbols();
        }

        @Override
        public Collection<Symbol> adds() {
            return List.of();
        }

        @Override
        public Collection<Term> terms() {
            return List.of(condition);
        }

        @Override
        public <U> RowStage<U> map(Function<T, U> change) {
            return new Filter<>(condition);
        }
    }

    /** A term that can fail does so for every row that gets here, even if no later stage needs it. */
    record Project<T>(Map<Symbol, Term> assignments) implements RowStage<T> {
        @Override
        public Collection<Symbol> reads() {
            return assignments.values().stream()
                    .flatMap(term -> term.symbols().stream())
                    .toList();
        }

        @Override
        public Collection<Symbol> adds() {
            return assignments.keySet();
        }

        @Override
        public Collection<Term> terms() {
            return assignments.values();
        }

        @Override
        public <U> RowStage<U> map(Function<T, U> change) {
            return new Project<>(assignments);
        }
    }

    /** Adds each row's int32 number in the source. It can only be the first stage. */
    record Numbering<T>(Symbol column) implements RowStage<T> {
        @Override
        public Collection<Symbol> reads() {
            return List.of();
        }

        @Override
        public Collection<Symbol> adds() {
            return List.of(column);
        }

        @Override
        public <U> RowStage<U> map(Function<T, U> change) {
            return new Numbering<>(column);
        }
    }

    /**
     * Adds the int32 number of an indexed row that matches, or -1. Without a condition, it is the row that stands for its key.
     *
     * @param condition on this row's columns and the indexed row's. It cannot fail
     * @param pairedColumns the indexed columns that the condition reads
     * @param flags if set, a column of the indexed rows as for {@link Kernels#mark}. The row that is found is marked, and with a condition
     *     every row that matches
     */
    record Find<T>(
            Symbol found,
            List<Symbol> keys,
            JoinIndex<T> index,
            Term condition,
            List<Symbol> pairedColumns,
            @Nullable Symbol flags)
            implements RowStage<T> {
        /** By the keys alone. */
        public Find(Symbol found, List<Symbol> keys, JoinIndex<T> index, @Nullable Symbol flags) {
            this(found, keys, index, Term.Literal.TRUE, List.of(), flags);
        }

        public boolean hasCondition() {
            return !condition.equals(Term.Literal.TRUE);
        }

        @Override
        public Collection<Symbol> reads() {
            return Lists.concat(keys, Lists.filter(condition.symbols(), column -> !pairedColumns.contains(column)));
        }

        @Override
        public Collection<Symbol> adds() {
            return List.of(found);
        }

        @Override
        public List<T> tables() {
            return index.tables();
        }

        @Override
        public <U> RowStage<U> map(Function<T, U> change) {
            return new Find<>(found, keys, index.map(change), condition, pairedColumns, flags);
        }
    }

    /** What a {@link Fetch} knows of its row numbers and its table. */
    enum Rows {
        /** Every number is that of a row. */
        PRESENT,
        /** A negative number gives nulls. All the columns can be compared. */
        OPTIONAL,
        /** As {@code PRESENT}, and no two rows have the same value in the first column. The others are computed from it. */
        DICTIONARY
    }

    /** Adds columns of a table, from the row whose int32 number is in a column. */
    record Fetch<T>(Symbol row, T table, List<Symbol> columns, Rows rows) implements RowStage<T> {
        @Override
        public Collection<Symbol> reads() {
            return List.of(row);
        }

        @Override
        public Collection<Symbol> adds() {
            return columns;
        }

        @Override
        public List<T> tables() {
            return List.of(table);
        }

        @Override
        public <U> RowStage<U> map(Function<T, U> change) {
            return new Fetch<>(row, change.apply(table), columns, rows);
        }
    }
}
