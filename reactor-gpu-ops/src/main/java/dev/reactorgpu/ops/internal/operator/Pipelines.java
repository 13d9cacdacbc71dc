package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Runs the stages of {@link PendingTable}s. */
public final class Pipelines {
    /** A result may have so many times the bytes of a usual table. */
    private static final int LARGEST_RESULT = 3;

    /** For the numbers of the rows that pass. */
    private static final int SCRATCH_IN_ROW = 5;

    /** A table of groups takes about so many times the bytes of rows whose keys all differ. */
    private static final int GROUPING_COPIES = 4;

    private Pipelines() {}

    public static Flux<PendingTable> of(Flux<PartitionedTable> tables) {
        return tables.map(PendingTable::of);
    }

    /** Makes the tables, in order. */
    public static Flux<PartitionedTable> run(OperatorContext context, Flux<PendingTable> tables) {
        return context.inOrder(tables, table -> List.of(task(context, table, finished -> true)));
    }

    /** Makes the table. It takes no step if that would only give the source under other symbols, and the source will do. */
    static Task<PartitionedTable> task(
            OperatorContext context, PendingTable table, Predicate<PartitionedTable> willDo) {
        Optional<PartitionedTable> finished = table.finished().filter(willDo);
        if (finished.isEmpty()) {
            return new Job(context, false, PipelineRun::rows).task(table);
        }
        table.taps().forEach(tap -> tap.stats().emitted(table.rows()));
        return OperatorContext.passing(finished.get());
    }

    /** Gives the groups of each table, without making that. */
    static Flux<PartitionedTable> reduce(OperatorContext context, Flux<PendingTable> tables, GroupReducer reducer) {
        Job job = new Job(context, true, reducer::reduce);
        return context.inOrder(tables, table -> List.of(job.task(table)));
    }

    /** A guess at the bytes in a row of these columns, whose values may come from any of the tables. */
    private static long rowBytes(RowType columns, List<PartitionedTable> tables) {
        long fixed = columns.fixedBytes();
        return columns.symbols().stream().allMatch(column -> column.type().width() > 0)
                ? Math.max(1, fixed)
                : Math.max(
                        columns.rowBytes(),
                        fixed
                                + tables.stream()
                                        .mapToLong(table -> Math.max(
                                                0,
                                                table.bytes() / Math.max(1, table.rows())
                                                        - table.columns().fixedBytes()))
                                        .sum());
    }

    /** What to make of each table. It must hold for any part of its rows as well. */
    private record Job(
            OperatorContext context, boolean reduces, BiFunction<PipelineRun, List<Symbol>, Columns> result) {
        Task<PartitionedTable> task(PendingTable table) {
            // Later operators expect a cache's columns in tables of a usual size, even where they need no copy.
            RowType made = reduces || table.divisible() ? table.columns() : table.newColumns();
            long rowBytes = rowBytes(made, table.tables());
            long mostRows = table.divisible()
                    ? Math.max(1, LARGEST_RESULT * context.query().batchBytes() / rowBytes)
                    : Long.MAX_VALUE;
            long estimate = (made.size() == 0 ? 0 : (long) SCRATCH_IN_ROW * table.rows())
                    + (reduces ? GROUPING_COPIES : 1) * Math.min(mostRows, table.rows()) * rowBytes;
            return context.task(
                    table.tables(),
                    estimate,
                    step -> run(step, table, mostRows),
                    () -> table.rows() == 1 ? List.of() : inParts(table, 2));
        }

        private Result<PartitionedTable> run(KernelContext step, PendingTable table, long mostRows) {
            PipelineRun run = PipelineRun.of(step, table, mostRows);
            try {
                List<PartitionedTable> tables =
                        step.emit(result.apply(run, table.columns().symbols()), table.partition());
                table.taps().forEach(tap -> tap.stats().emitted(run.rowsAfter(tap.filters()), run.isFused()));
                run.unfused().forEach(part -> context.stats().chose("ran " + part + " apart"));
                return new Result<>(tables, List.of());
            } catch (PipelineRun.TooManyRows e) {
                return Result.then(inParts(table, (int) Math.min(table.rows(), e.rows / mostRows + 1)));
            }
        }

        private List<Task<PartitionedTable>> inParts(PendingTable table, int parts) {
            IntUnaryOperator start = part -> table.from() + (int) ((long) part * table.rows() / parts);
            return IntStream.range(0, parts)
                    .mapToObj(part -> task(
                            table.share(context.query().scope(), start.applyAsInt(part), start.applyAsInt(part + 1))))
                    .toList();
        }
    }
}
