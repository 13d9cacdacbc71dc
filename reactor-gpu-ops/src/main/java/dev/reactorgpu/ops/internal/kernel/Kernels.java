package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Synchronous operations on whole tables, under the same terms as {@link Backend}: they borrow their arguments, the
 * caller owns each result, and no policy is decided here.
 *
 * <p>Every input has at least one row. Keys are not nested, floats among them are canonical, and nulls among them equal
 * each other unless a parameter says otherwise. Row numbers are int32.
 */
public interface Kernels {
    /** The columns of {@link #index}. Each backend defines their layout. */
    RowType INDEX = RowType.of(
            Symbol.scratch("slots", ValueType.INT64),
            Symbol.scratch("ends", ValueType.INT32),
            Symbol.scratch("order", ValueType.INT32));

    /** A batch together with its columns. */
    record Typed(Batch batch, RowType type) {}

    /** Computes a new column for each term, or fails with the {@link Fault} of one of the rows. */
    Batch evaluate(Typed input, List<Term> terms);

    /** As {@link Backend#gather}, which like the next two also serves where no kernel can be compiled. */
    Batch gather(Batch batch, Batch rows);

    /** As {@link Backend#take}. */
    Batch take(Batch batch, RowRanges rows);

    /** As {@link Backend#concatenate}. */
    Batch concatenate(List<Batch> batches);

    /** Keeps the rows, in order, for which the one column of {@code mask} is true. */
    Batch filter(Batch batch, Batch mask);

    /** Gives each distinct key once, in any order, followed by the reduction of each column of {@code values}. */
    Batch aggregate(Batch keys, Typed values, List<Reducer> reducers);

    /** Reduces the one column from the start of each run of equal keys up to every row. There is no {@code COUNT}, and no text. */
    Batch runningReduce(Batch keys, Typed values, Reducer reducer);

    /** The int32 numbers from 0 on. */
    Batch sequence(int rows);

    /** The row numbers in sorted order. Ties are in any order. */
    Batch sortOrder(Typed keys, List<SortOrder> orders);

    /** For each of {@code values}, how many of the sorted rows come before it, or with {@code after} are not after it. */
    int[] search(Typed sorted, Batch values, List<SortOrder> orders, boolean after);

    /** As {@link #search}, but as an int32 column. */
    Batch bounds(Typed sorted, Batch values, List<SortOrder> orders, boolean after);

    /** Groups row numbers by a hash of their keys, into exactly {@code count} groups, of which some may be empty. */
    Backend.Groups partition(Batch keys, int count, int seed);

    /** For each element of the one list column, its row's number and the element. */
    Batch explode(Batch lists);

    /**
     * Makes a list of each run of the one column, which has no nulls, or with {@code joined} one text. A run goes from one of the
     * {@code starts}, which rise from 0, to the next or to the end.
     */
    Batch collect(Batch values, Batch starts, boolean joined);

    /** Makes a hash table, as {@link #INDEX} columns with as many rows as {@code keys}. So it spills like any table. */
    Batch index(Batch keys);

    /**
     * As {@link #index}, for a join. Only a {@link RowStage.Find} can search the result if the backend has {@link #fused} kernels.
     *
     * @param room the bytes that it may take beyond those of {@link #index}, to be faster
     */
    JoinIndex.Built joinIndex(Typed keys, boolean nullsMatch, long room);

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

    VectorKernels vectors();

    /** Null if the backend runs each stage of a pipeline on its own. */
    @Nullable
    FusedKernels fused();
}
