package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNullElseGet;

import ai.rapids.cudf.ColumnVector;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Generates the kernels of a pipeline, and runs them on the calling thread's stream. */
final class CudfFusedKernels implements FusedKernels {
    /** Beyond these, compiling one kernel takes too long and its states leave the registers. */
    private static final int MOST_KEYS = 16;

    private static final int MOST_REDUCTIONS = 24;

    @Override
    public boolean canCompute(Term term) {
        return term instanceof Symbol
                || !term.contains(
                        part -> !part.type().isComparable() || (part instanceof Term.Call && !TermCode.isInline(part)));
    }

    @Override
    public boolean canAggregate(List<Symbol> keys, List<Reduction> reductions) {
        return keys.size() <= MOST_KEYS
                && reductions.size() <= MOST_REDUCTIONS
                && reductions.stream().allMatch(GroupRecord::holds);
    }

    @Override
    public Outcome groups(Pipeline pipeline, List<Symbol> keys, List<Reduction> reductions, long room) {
        return new FusedGrouping(pipeline, keys, reductions, room).run();
    }

    @Override
    public Outcome rows(Pipeline pipeline, List<Symbol> columns, long mostRows) {
        PipelineValues values = new PipelineValues(pipeline);
        try (Owned scratch = new Owned()) {
            int rows = pipeline.rows();
            List<Long> passed = List.of();
            Selection selection = null;
            if (!values.checks().isEmpty()) {
                SelectKernel kernel = new SelectKernel(values, List.of());
                selection = scratch.add(new Selection(rows));
                long[] results = kernel.run(pipeline.from(), selection);
                if (LoopKernel.isFaulted(results)) {
                    return new Faulted();
                }
                rows = (int) results[LoopKernel.COUNT];
                passed = kernel.passed(results);
            }
            if (rows == 0 || rows > mostRows) {
                return rows == 0 ? new Done(null, passed) : new TooMany(rows);
            }
            long numbers =
                    selection == null || rows == pipeline.rows() ? 0 : selection.list(pipeline.from(), rows, scratch);
            PipelineOutput output = new PipelineOutput(
                    values,
                    rows,
                    code -> {
                        String listed = code.parameter(numbers);
                        return listed + " ? ((const int*) " + listed + ")[row] : " + code.parameter(pipeline.from())
                                + " + row";
                    },
                    scratch);
            List<Term> terms = columns.stream().map(values::column).toList();
            // If all of the source's rows are left, its columns need no copy.
            boolean whole = rows == pipeline.source().batch().rows();
            Function<Term, @Nullable ColumnVector> shared = term -> whole
                            && values.valueOf(term) instanceof PipelineValues.Stored stored
                            && stored.row().equals(PipelineValues.ROW)
                    ? stored.column()
                    : null;
            Iterator<ColumnVector> made = output.columns(
                            Lists.filter(terms, term -> shared.apply(term) == null), List.of())
                    .iterator();
            return new Done(
                    new CudfBatch(
                            rows,
                            terms.stream()
                                    .map(term -> requireNonNullElseGet(shared.apply(term), made::next)
                                            .incRefCount())
                                    .toList()),
                    passed);
        }
    }
}
