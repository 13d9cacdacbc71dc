package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Synchronous operations on whole tables, under the same terms as {@link Backend}: they borrow their arguments, the
 * caller owns each result, and no policy is decided here.
 *
 * <p>Every input has at least one row. Keys are not nested, floats among them are canonical, and nulls among them equal
 * each other unless a parameter says otherwise. Row numbers are int32.
 */
public interface Kernels {
    /** The columns of {@link #index}. Their content is the backend's own affair. */
    Schema INDEX = new Schema(
            List.of(ValueType.INT64.field("$slots"), ValueType.INT32.field("$ends"), ValueType.INT32.field("$order")));

    /** Combines values and skips nulls. Only {@code COUNT} gives a value if all are null. */
    enum Fold {
        COUNT,
        /** Of float64, of int64, or of decimals into 38 digits. The caller knows that the sum fits. */
        SUM,
        /** Not of floats, and nor is {@code MAX}. */
        MIN,
        MAX;

        public ValueType result(ValueType input) {
            if (this == SUM && input.is(ValueType.Kind.DECIMAL)) {
                return ValueType.decimal(ValueType.MAX_PRECISION, input.scale());
            }
            return this == COUNT ? ValueType.INT64 : input;
        }
    }

    /** The direction of one sort key. */
    record Order(boolean descending, boolean nullsFirst) implements Serializable {}

    /** A batch together with the names and types of its columns. */
    record Typed(Batch batch, Schema schema) {}

    /** Computes a new column for each term, or fails with the {@link Fault} of one of the rows. */
    Batch evaluate(Typed input, List<Term> terms);

    /** Keeps the rows, in order, for which the one column of {@code mask} is true. */
    Batch filter(Batch batch, Batch mask);

    /** Gives each distinct key once, in any order, followed by the fold of each column of {@code values}. */
    Batch aggregate(Batch keys, Typed values, List<Fold> folds);

    /** Folds the one column from the start of each run of equal keys up to every row. There is no {@code COUNT}, and no text. */
    Batch accumulate(Batch keys, Typed values, Fold fold);

    /** The row numbers in sorted order. Ties are in any order. */
    Batch sortOrder(Typed keys, List<Order> orders);

    /** For each of {@code values}, how many of the sorted rows come before it, or with {@code after} are not after it. */
    int[] search(Typed sorted, Batch values, List<Order> orders, boolean after);

    /** Groups row numbers by a hash of their keys, into exactly {@code count} groups, of which some may be empty. */
    Backend.Groups partition(Batch keys, int count, int seed);

    /** For each element of the one list column, its row's number and the element. */
    Batch explode(Batch lists);

    /** Makes a hash table, as {@link #INDEX} columns with as many rows as {@code keys}. So it spills like any table. */
    Batch index(Batch keys);

    /** For each probe row, the number of the one indexed row that stands for its key, or -1. */
    Batch find(Batch index, Batch keys, Batch probe, boolean nullsMatch);

    /** For each row that {@link #find} gave, the int64 number of matching pairs up to and including that row. */
    Batch countPairs(Batch index, Batch found);

    /** The probe and the indexed row numbers of {@code count} pairs, from the pair with number {@code from} on. */
    Batch pairs(Batch index, Batch found, Batch counted, long from, int count);

    /** The last value of an int64 column. */
    long last(Batch column);

    /**
     * Sets the given rows of a bool column without nulls to true, in place, and ignores negative numbers. Several streams
     * may do so at once. The column must come from {@link #evaluate}, and only its maker may know of it.
     */
    void mark(Batch flags, Batch rows);
}
