package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import dev.reactorgpu.ops.internal.source.RowCheck;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Runs a filter's condition or a join's lookup for a scan, before that reads its other columns. The operator still tests every row. */
public final class EarlyCheck implements RowCheck {
    static final Symbol ROW_ID = Symbol.scratch("row", ValueType.INT64);

    private final OperatorContext context;
    private final List<Symbol> columns;
    private final double selectivity;
    private final List<PartitionedTable> state;
    private final BiFunction<Columns, List<Columns>, Columns> passing;
    private boolean closed;

    /**
     * Takes ownership of the state.
     *
     * @param columns of the scan
     * @param passing gives {@link #ROW_ID} of the rows that pass, from the rows and the state
     */
    EarlyCheck(
            OperatorContext context,
            List<Symbol> columns,
            double selectivity,
            List<PartitionedTable> state,
            BiFunction<Columns, List<Columns>, Columns> passing) {
        this.context = context;
        this.columns = columns;
        this.selectivity = selectivity;
        this.state = state;
        this.passing = passing;
    }

    /** The condition is on the scan's columns. If it can fail, the filter must be right above the scan, so that both see the same rows. */
    public static RowCheck of(OperatorContext filter, Term condition, double selectivity) {
        List<RowStage<Columns>> stages = RowOperators.filters(condition);
        return new EarlyCheck(
                filter,
                List.copyOf(condition.symbols()),
                selectivity,
                List.of(),
                (rows, state) -> PipelineRun.of(rows, stages).rows(List.of(ROW_ID)));
    }

    @Override
    public List<String> columns() {
        return columns.stream().map(Symbol::label).toList();
    }

    @Override
    public double selectivity() {
        return selectivity;
    }

    @Override
    public synchronized Task<TableHandle> apply(TableHandle table, Consumer<HostColumn> survivors) {
        PartitionedTable input = context.query().table(table, RowType.of(Lists.concat(columns, List.of(ROW_ID))), null);
        if (closed || table.rows() == 0) {
            return context.task(List.of(input), 0, step -> Result.nothing());
        }
        List<PartitionedTable> own = state.stream().map(context.query()::share).toList();
        return context.task(
                Lists.concat(List.of(input), own),
                MemoryEstimate.NONE.plusPerRow(16).of(List.of(input)),
                step -> {
                    Columns rows = step.open(input);
                    Columns ids =
                            passing.apply(rows, own.stream().map(step::open).toList());
                    if (ids.rows() > 0) {
                        try (HostTable host = ids.download()) {
                            survivors.accept(host.column(0));
                        }
                    }
                    return Result.nothing();
                });
    }

    @Override
    public void report(boolean paid) {
        context.stats().chose(paid ? "let a scan skip other columns" : "left too many pages for a scan to skip");
    }

    /** For when the operator wants no more rows. None passes after that. */
    synchronized void close() {
        closed = true;
        Owned.closeAll(state);
    }
}
