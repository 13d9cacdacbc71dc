package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Makes the columns of some rows of a pipeline. Only now are those read that no stage needed. */
final class PipelineOutput {
    private static final TermBuilder T = new TermBuilder("");

    /** A gather gives null for a row beyond its table. */
    private static final Term BEYOND = new Term.Literal((long) Integer.MAX_VALUE, ValueType.INT32);

    private final PipelineValues values;
    private final int rows;
    private final Function<PipelineCode, String> sourceRow;
    private final Owned scratch;

    /**
     * @param sourceRow gives an expression for the source's row of the output's {@code row}, after any statements that it needs
     * @param scratch owns every column that is made here
     */
    PipelineOutput(PipelineValues values, int rows, Function<PipelineCode, String> sourceRow, Owned scratch) {
        this.values = values;
        this.rows = rows;
        this.sourceRow = sourceRow;
        this.scratch = scratch;
    }

    /** Takes values of the pipeline, and outputs that write their own statements. */
    List<ColumnVector> columns(List<Term> terms, List<Function<PipelineCode, Term>> further) {
        // Of the columns that are gathered, the kernel only says which rows. Those of one table then go together.
        boolean wide = TermCode.parts(terms).size() > 1;
        Map<Term, Integer> stored = new LinkedHashMap<>();
        Map<List<Object>, Set<Term>> gathers = new LinkedHashMap<>();
        for (Term term : terms) {
            Optional<PipelineValues.Stored> column = gathered(term, wide);
            stored.putIfAbsent(column.map(PipelineOutput::place).orElse(term), stored.size());
            column.ifPresent(from -> gathers.computeIfAbsent(
                            List.of(from.row(), from.table().batch().rows(), from.rows()),
                            unused -> new LinkedHashSet<>())
                    .add(term));
        }
        List<Function<PipelineCode, Term>> outputs = new ArrayList<>();
        stored.keySet().forEach(term -> outputs.add(code -> term));
        outputs.addAll(further);
        List<ColumnVector> made = TermCode.parts(outputs).stream()
                .flatMap(part -> store(part).stream())
                .toList();
        Map<Term, ColumnVector> columns = new HashMap<>();
        stored.forEach((term, position) -> columns.put(term, made.get(position)));
        for (Set<Term> together : gathers.values()) {
            List<PipelineValues.Stored> sources = together.stream()
                    .map(term -> gathered(term, wide).orElseThrow())
                    .toList();
            Iterator<ColumnVector> copies = ColumnCopies.gather(
                            sources.stream().map(PipelineValues.Stored::column).toList(),
                            requireNonNull(columns.get(place(sources.get(0)))),
                            sources.get(0).rows() == RowStage.Rows.OPTIONAL,
                            scratch)
                    .iterator();
            together.forEach(term -> columns.put(term, copies.next()));
        }
        return Lists.concat(
                terms.stream().map(term -> requireNonNull(columns.get(term))).toList(),
                made.subList(stored.size(), made.size()));
    }

    /** Takes whether there are so many columns that compiling their copies would take several kernels. */
    private Optional<PipelineValues.Stored> gathered(Term term, boolean wide) {
        return values.valueOf(term) instanceof PipelineValues.Stored column
                        && (wide || TermCode.isText(term.type()) || !term.type().isComparable())
                ? Optional.of(column)
                : Optional.empty();
    }

    private static Term place(PipelineValues.Stored column) {
        return column.rows() == RowStage.Rows.OPTIONAL
                ? T.choose(T.less(column.row(), Term.Literal.of(0)), BEYOND, column.row())
                : column.row();
    }

    /** Writes the kernel for some outputs, and adds their terms to the list. */
    PipelineCode write(List<Function<PipelineCode, Term>> outputs, List<Term> terms) {
        PipelineCode code = new PipelineCode(values, "p");
        code.parameters.reserve(OutputColumns.firstWord(outputs.size()));
        code.bind(PipelineValues.ROW, sourceRow.apply(code));
        for (Function<PipelineCode, Term> output : outputs) {
            Term term = output.apply(code);
            code.store(term, terms.size());
            terms.add(term);
        }
        return code;
    }

    private List<ColumnVector> store(List<Function<PipelineCode, Term>> outputs) {
        List<Term> terms = new ArrayList<>();
        PipelineCode code = write(outputs, terms);
        return OutputColumns.fill(
                LoopKernel.PRELUDE.withSource(code.storingKernel()),
                code.words(),
                terms,
                rows,
                fault -> {
                    throw new IllegalStateException("A row failed after it had been checked");
                },
                scratch);
    }
}
