package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.PassingTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.RowType;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One operator's place in a query. It makes the operator's stages and tasks. */
public record OperatorContext(QueryContext query, String name, OperatorStats stats) {
    /** Work on the rows of one table. It must hold for any part of those rows as well. */
    public interface Mapping<O> {
        List<O> apply(KernelContext step, Columns input, @Nullable HashPartition partition);
    }

    /** Takes ownership of a table that came from outside the plan. */
    public PartitionedTable adopt(TableHandle handle, RowType columns) {
        stats.made(handle);
        return query.table(handle, columns, null);
    }

    /** A stage that turns each table into tasks, and emits their results in order. */
    public <I extends Resource, O extends Resource> Flux<O> inOrder(Flux<I> input, Function<I, List<Task<O>>> accept) {
        return inOrder(input, Stages.WINDOW, accept);
    }

    /** The same, with no more than so many tasks at once. */
    public <I extends Resource, O extends Resource> Flux<O> inOrder(
            Flux<I> input, int concurrency, Function<I, List<Task<O>>> accept) {
        return Stages.apply(input, new Stages.Options(name, concurrency, true), () -> accept::apply);
    }

    /** The same, with results as they are ready. */
    public <O extends Resource> Flux<O> unordered(
            Flux<PartitionedTable> input, Function<PartitionedTable, List<Task<O>>> accept) {
        return Stages.apply(input, new Stages.Options(name, Stages.WINDOW, false), () -> accept::apply);
    }

    /** Works on each table, on several streams at once and in order. */
    public <O extends Resource> Flux<O> map(Flux<PartitionedTable> input, MemoryEstimate memory, Mapping<O> mapping) {
        return inOrder(input, table -> List.of(mapping(table, memory, mapping)));
    }

    /** As {@link #inOrder(Flux, Function)}, for an operator that streams: markers pass it in their place. */
    public Flux<PartitionedTable> rowWise(
            Flux<PartitionedTable> input, Function<PartitionedTable, List<Task<PartitionedTable>>> accept) {
        return inOrder(input, passingMarkers(accept));
    }

    /** The same for {@link #map}. */
    public Flux<PartitionedTable> mapRows(
            Flux<PartitionedTable> input, MemoryEstimate memory, Mapping<PartitionedTable> mapping) {
        return rowWise(input, table -> List.of(mapping(table, memory, mapping)));
    }

    static Function<PartitionedTable, List<Task<PartitionedTable>>> passingMarkers(
            Function<PartitionedTable, List<Task<PartitionedTable>>> accept) {
        return table -> table.isMarker() ? List.of(passing(table)) : accept.apply(table);
    }

    /** A task that owns the table, and is applied to its halves if it does not fit. */
    public <O extends Resource> Task<O> mapping(PartitionedTable table, MemoryEstimate memory, Mapping<O> mapping) {
        return new TableTask<>(table.handle(), new TableTask.Action<O>() {
            @Override
            public long estimate(long inputBytes, int inputRows) {
                return memory.bytes(inputBytes, inputRows);
            }

            @Override
            public Result<O> run(TableHandle input, StepContext running) {
                return timed(
                        running,
                        step -> new Result<>(
                                mapping.apply(step, step.open(input, table.columns()), table.partition()), List.of()));
            }
        });
    }

    /** A task that owns the tables, and needs them all on the device. */
    public <O extends Resource> Task<O> task(
            List<PartitionedTable> inputs, long estimate, Function<KernelContext, Result<O>> body) {
        return task(inputs, estimate, body, List::of);
    }

    /** The same, with other tasks to take its place if it does not fit even alone. */
    public <O extends Resource> Task<O> task(
            List<PartitionedTable> inputs,
            long estimate,
            Function<KernelContext, Result<O>> body,
            Supplier<List<Task<O>>> smaller) {
        return new DeviceTask<>() {
            @Override
            public Engine engine() {
                return query.engine();
            }

            @Override
            public List<TableHandle> inputs() {
                return inputs.stream().map(PartitionedTable::handle).toList();
            }

            @Override
            public long estimate() {
                return estimate;
            }

            @Override
            public Result<O> run(StepContext step) {
                return timed(step, body);
            }

            @Override
            public List<Task<O>> split() {
                return smaller.get();
            }

            @Override
            public void close() {
                Owned.closeAll(inputs);
            }
        };
    }

    /** A task that only emits the item. */
    public static <O extends Resource> Task<O> passing(O item) {
        return new PassingTask<>(item);
    }

    /** Runs one step on the tables, which it then closes. */
    public Flux<PartitionedTable> once(
            List<PartitionedTable> inputs,
            MemoryEstimate memory,
            Function<KernelContext, List<PartitionedTable>> body) {
        return source(() -> task(inputs, memory.of(inputs), step -> new Result<>(body.apply(step), List.of())));
    }

    private <T> T timed(StepContext step, Function<KernelContext, T> body) {
        long start = System.nanoTime();
        try {
            return body.apply(new KernelContext(this, step));
        } finally {
            stats.stepped(System.nanoTime() - start);
        }
    }

    /** A stage of this operator without an input, which emits what the task and those after it give. */
    public <O extends Resource> Flux<O> source(Supplier<Task<O>> first) {
        return Stages.source(query.engine(), Stages.Options.named(name), first);
    }
}
