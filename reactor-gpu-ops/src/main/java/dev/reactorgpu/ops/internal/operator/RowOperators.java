package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.ExplodeNode;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.StagedCondition;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** The operators that need no more than one table at a time. All but {@link #expand} keep the order. */
public final class RowOperators {
    private static final int LIMIT_WINDOW = 2;

    private RowOperators() {}

    public static Flux<PendingTable> filter(Flux<PendingTable> input, FilterNode node, RowType output) {
        List<RowStage<PartitionedTable>> stages = filters(node.condition());
        return input.map(table -> table.then(() -> stages, output, Stream::of));
    }

    static <T> List<RowStage<T>> filters(Term condition) {
        return StagedCondition.of(condition).stages().stream()
                .<RowStage<T>>map(RowStage.Filter::new)
                .toList();
    }

    public static Flux<PendingTable> project(Flux<PendingTable> input, ProjectNode node, RowType output) {
        List<RowStage<PartitionedTable>> stages = List.of(new RowStage.Project<>(node.assignments()));
        Function<Symbol, Stream<Symbol>> copies = source ->
                node.columns().stream().filter(column -> node.definition(column).equals(source));
        return input.map(table -> table.then(() -> stages, output, copies));
    }

    /** Makes a table for each projection of each table, so the order of the rows is lost. */
    public static Flux<PartitionedTable> expand(
            OperatorContext context, Flux<PartitionedTable> input, ExpandNode node, RowType output) {
        // Nulls are filled in afterwards, which works for any type and needs no kernel for each pattern of them.
        List<ProjectNode> projections = node.projections().stream()
                .map(all -> ProjectNode.of(
                        Lists.filter(
                                all.columns(),
                                column -> !all.definition(column).equals(Term.Literal.nullOf(column.type()))),
                        all::definition))
                .toList();
        MemoryEstimate memory = MemoryEstimate.NONE.plusPerRow(output.rowBytes());
        return context.rowWise(input, table -> {
            try (table) {
                return projections.stream()
                        .map(projection -> context.<PartitionedTable>mapping(
                                context.query().share(table),
                                memory,
                                (step, rows, partition) -> step.emit(
                                        rows.project(projection.columns(), projection.assignments())
                                                .conform(output),
                                        null)))
                        .toList();
            }
        });
    }

    public static Flux<PartitionedTable> explode(
            OperatorContext context, Flux<PartitionedTable> input, ExplodeNode node, RowType output) {
        RowType exploded = Columns.ROW_NUMBERS.concat(output.select(List.of(node.element())));
        return context.mapRows(input, MemoryEstimate.timesInput(4), (step, rows, partition) -> {
            Columns elements = step.own(
                    step.kernels().explode(rows.select(List.of(node.list())).batch()), exploded);
            Columns repeated = rows.among(output::contains).gather(elements.select(List.of(Columns.ROW_NUMBER)));
            return step.emitBounded(repeated.beside(elements).conform(output), partition);
        });
    }

    /** Asks for little at a time, and cancels its input as soon as it has enough. */
    public static Flux<PartitionedTable> limit(OperatorContext context, Flux<PartitionedTable> input, long limit) {
        if (limit == 0) {
            return Flux.empty();
        }
        return Flux.defer(() -> {
            AtomicLong seen = new AtomicLong();
            AtomicLong wanted = new AtomicLong(limit);
            return context.inOrder(
                    input.takeUntil(table -> seen.addAndGet(table.rows()) >= limit), LIMIT_WINDOW, table -> {
                        long room = wanted.getAndAdd(-table.rows());
                        return List.of(
                                table.rows() <= room
                                        ? OperatorContext.passing(table)
                                        : slicing(context, table, 0, (int) room));
                    });
        });
    }

    public static Flux<PartitionedTable> offset(OperatorContext context, Flux<PartitionedTable> input, long offset) {
        return Flux.defer(() -> {
            AtomicLong unwanted = new AtomicLong(offset);
            return context.rowWise(input, table -> {
                int dropped = (int) Math.min(table.rows(), unwanted.get());
                unwanted.addAndGet(-dropped);
                if (dropped == table.rows()) {
                    table.close();
                    return List.of();
                }
                return List.of(
                        dropped == 0 ? OperatorContext.passing(table) : slicing(context, table, dropped, table.rows()));
            });
        });
    }

    private static Task<PartitionedTable> slicing(OperatorContext context, PartitionedTable table, int from, int to) {
        return context.task(
                List.of(table),
                table.bytes(),
                step -> Result.of(step.keep(step.open(table).slice(from, to), table.partition())));
    }

    public static Flux<PartitionedTable> singleRow(
            OperatorContext context, Flux<PartitionedTable> input, RowType output) {
        return Flux.defer(() -> {
            AtomicLong rows = new AtomicLong();
            return input.doOnNext(table -> {
                        if (rows.addAndGet(table.rows()) > 1) {
                            throw new GpuException(
                                    "A frame that is used as a value has more than one row. Its column is "
                                            + RowType.describe(output.schema()) + ".");
                        }
                    })
                    .switchIfEmpty(context.once(
                            List.of(), MemoryEstimate.NONE, step -> step.emit(step.nulls(output, 1), null)));
        });
    }
}
