package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs several stages in one kernel, so that the tables between them are never written. The terms are those of {@link Kernels}. */
public interface FusedKernels {
    /** Stages over the source's rows from one number up to another. There is at least one row, and every term {@link #canCompute}. */
    record Pipeline(Kernels.Typed source, int from, int to, List<RowStage<Kernels.Typed>> stages) {
        public int rows() {
            return to - from;
        }
    }

    /** A reduction of one column. */
    record Reduction(Reducer reducer, Symbol operand) {}

    sealed interface Outcome {}

    /**
     * The result, which is null if it has no rows.
     *
     * @param passed for each filter, how many rows it kept
     */
    record Done(@Nullable Batch batch, List<Long> passed) implements Outcome {}

    /** So many rows are left after the last stage, which is too many. */
    record TooMany(long rows) implements Outcome {}

    /** A term failed in some row. Running that stage on its own tells which. */
    record Faulted() implements Outcome {}

    boolean canCompute(Term term);

    boolean canAggregate(List<Symbol> keys, List<Reduction> reductions);

    /** These columns of the rows that are left, in order, unless they are more than {@code mostRows}. */
    Outcome rows(Pipeline pipeline, List<Symbol> columns, long mostRows);

    /** As {@link Kernels#aggregate} for the rows that are left, unless their groups could take more than {@code room} bytes. */
    Outcome groups(Pipeline pipeline, List<Symbol> keys, List<Reduction> reductions, long room);
}
