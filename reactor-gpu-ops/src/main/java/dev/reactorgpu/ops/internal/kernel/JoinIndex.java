package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a join has built on, with what finds them by their keys.
 *
 * @param keys columns of the rows
 * @param runs has the columns {@link Kernels#INDEX}
 * @param bitmap has the column {@link #BITMAP}, if the layout has a range
 */
public record JoinIndex<T>(
        T rows, List<Symbol> keys, T runs, @Nullable T bitmap, Layout layout) {
    public static final RowType BITMAP = RowType.of(Symbol.scratch("bitmap", ValueType.INT64));

    /**
     * What a backend found out about the keys.
     *
     * @param longestRun the most rows that one probe row can match
     * @param range if set, the bitmap says which of these integers the key at {@code rangedKey} has. Where that is the only key, the bitmap
     *     also gives its slot, and nothing is hashed
     */
    public record Layout(
            boolean nullsMatch,
            int longestRun,
            int rangedKey,
            @Nullable KeyRange range) {
        public boolean isUnique() {
            return longestRun <= 1;
        }
    }

    /** The parts that a backend makes. The caller owns both batches. */
    public record Built(Batch runs, @Nullable Batch bitmap, Layout layout) {}

    public List<T> tables() {
        return bitmap == null ? List.of(rows, runs) : List.of(rows, runs, bitmap);
    }

    public <U> JoinIndex<U> map(Function<T, U> change) {
        return new JoinIndex<>(
                change.apply(rows), keys, change.apply(runs), bitmap == null ? null : change.apply(bitmap), layout);
    }
}
