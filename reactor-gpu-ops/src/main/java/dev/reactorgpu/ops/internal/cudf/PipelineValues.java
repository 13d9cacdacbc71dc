package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline without its stages: where each value comes from, and what a row must pass. Every value has a symbol of its own, so none hides
 * another, and a kernel can compute each where it first needs it.
 */
final class PipelineValues {
    /** The number of the source's row. A kernel gives it its value. */
    static final Symbol ROW = Symbol.scratch("row", ValueType.INT32);

    sealed interface Value {}

    record Computed(Term term) implements Value {}

    /** A column of a table, at the row whose number is another value. */
    record Stored(Kernels.Typed table, int position, Symbol row, RowStage.Rows rows) implements Value {
        ColumnVector column() {
            return CudfBatch.columnsOf(table.batch()).get(position);
        }
    }

    /**
     * The result of a find.
     *
     * @param candidate the indexed row that is being tried. The find gives it its value
     * @param indexedKeys those of the candidate
     */
    record Found(
            RowStage.Find<Kernels.Typed> stage,
            List<Term> keys,
            Symbol candidate,
            List<Symbol> indexedKeys,
            Term condition)
            implements Value {}

    /** What a kernel must compute for every row that gets so far: a filter's condition, or else a value that can fail or marks rows. */
    record Check(Term term, boolean filters) {}

    private final Kernels.Typed source;
    private final Map<Symbol, Value> values = new HashMap<>();
    private final List<Check> checks = new ArrayList<>();

    /** The stages' columns as of the latest stage, each as a literal or the symbol of a value. */
    private final Map<Symbol, Term> columns = new HashMap<>();

    PipelineValues(FusedKernels.Pipeline pipeline) {
        source = pipeline.source();
        pipeline.stages().forEach(this::add);
    }

    List<Check> checks() {
        return checks;
    }

    int filters() {
        return (int) checks.stream().filter(Check::filters).count();
    }

    /** Null for {@link #ROW} and a candidate. */
    @Nullable
    Value valueOf(Term term) {
        return values.get(term);
    }

    /** One of the columns after the last stage. */
    Term column(Symbol column) {
        return columns.computeIfAbsent(column, unused -> stored(source, column, ROW, RowStage.Rows.PRESENT));
    }

    private Symbol define(ValueType type, Value value) {
        Symbol symbol = Symbol.scratch("value", type);
        values.put(symbol, value);
        return symbol;
    }

    private Symbol stored(Kernels.Typed table, Symbol column, Symbol row, RowStage.Rows rows) {
        return define(column.type(), new Stored(table, table.type().indexOf(column), row, rows));
    }

    /** A kernel does not report which call failed, so calls that compute the same can be one. */
    private Term resolve(Term term) {
        return term.replace(this::column).withoutSources();
    }

    private void add(RowStage<Kernels.Typed> stage) {
        if (stage instanceof RowStage.Filter<Kernels.Typed> filter) {
            checks.add(new Check(resolve(filter.condition()), true));
        } else if (stage instanceof RowStage.Project<Kernels.Typed> project) {
            Map<Symbol, Term> added = new HashMap<>();
            project.assignments().forEach((column, term) -> added.put(column, computed(resolve(term))));
            columns.putAll(added);
        } else if (stage instanceof RowStage.Numbering<Kernels.Typed> numbering) {
            columns.put(numbering.column(), ROW);
        } else if (stage instanceof RowStage.Fetch<Kernels.Typed> fetch) {
            Symbol row = (Symbol) column(fetch.row());
            fetch.columns().forEach(column -> columns.put(column, stored(fetch.table(), column, row, fetch.rows())));
        } else {
            find((RowStage.Find<Kernels.Typed>) stage);
        }
    }

    private Term computed(Term term) {
        if (!(term instanceof Term.Call)) {
            return term;
        }
        Symbol value = define(term.type(), new Computed(term));
        if (term.canFail()) {
            checks.add(new Check(value, false));
        }
        return value;
    }

    private void find(RowStage.Find<Kernels.Typed> find) {
        Symbol candidate = Symbol.scratch("candidate", ValueType.INT32);
        Map<Symbol, Symbol> indexed = new HashMap<>();
        Function<Symbol, Symbol> ofCandidate = column -> indexed.computeIfAbsent(
                column, unused -> stored(find.index().rows(), column, candidate, RowStage.Rows.PRESENT));
        Symbol found = define(
                ValueType.INT32,
                new Found(
                        find,
                        find.keys().stream().map(this::column).toList(),
                        candidate,
                        find.index().keys().stream().map(ofCandidate).toList(),
                        find.condition()
                                .replace(column -> find.pairedColumns().contains(column)
                                        ? ofCandidate.apply(column)
                                        : column(column))
                                .withoutSources()));
        columns.put(find.found(), found);
        if (find.flags() != null) {
            checks.add(new Check(found, false));
        }
    }
}
