package dev.reactorgpu;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import reactor.core.publisher.Operators;

/** Applies a user's function to each table, with one instance for each stream that gets work. */
final class MapOperator implements Operator<TableHandle, TableHandle>, TableTask.Action<TableHandle>, FunctionRunner {
    /** Stands for the stream of the instance that gets pieces, which run on any. */
    private static final int ANY_STREAM = -1;

    private final Supplier<? extends TableFunction> supplier;
    private final MapOptions options;
    private final Map<Stream, TableFunction> instances = new ConcurrentHashMap<>();
    /** An instance may own device memory, which must be freed before the pool is. */
    private final Owned holds = new Owned();

    private final Map<Engine, Map<SharedState, TableHandle>> states = new ConcurrentHashMap<>();

    private record Stream(Engine engine, int index) {}

    MapOperator(Supplier<? extends TableFunction> supplier, MapOptions options) {
        this.supplier = supplier;
        this.options = options;
    }

    @Override
    public List<Task<TableHandle>> accept(TableHandle input) {
        try (Owned owned = new Owned()) {
            prepare(owned.add(input).engine());
            return owned.handOver(List.of(new TableTask<>(input, this)));
        }
    }

    @Override
    public Stages.Options stage(String defaultName) {
        return new Stages.Options(requireNonNullElse(options.name, defaultName), Stages.WINDOW, options.ordered);
    }

    @Override
    public boolean acceptsPieces() {
        return options.inPieces;
    }

    @Override
    public void prepare(Engine engine) {
        if (states.containsKey(engine)) {
            return;
        }
        holds.add(engine.hold());
        requireRoomForStates(engine.semaphore().limit());
        Map<SharedState, TableHandle> tables = new HashMap<>();
        for (SharedState state : options.states) {
            tables.put(
                    state,
                    holds.add(engine.sharedTables().lease(state, () -> state.load(engine)))
                            .table());
        }
        states.put(engine, tables);
    }

    private void requireRoomForStates(long budget) {
        long bytes = options.states.stream().mapToLong(SharedState::paddedBytes).sum();
        if (bytes >= budget) {
            String names = options.states.stream().map(SharedState::toString).collect(Collectors.joining(" and the "));
            throw new DeviceMemoryException(
                    "The " + names + " would take " + Sizes.format(bytes) + ", which leaves no room in a budget of "
                            + Sizes.format(budget) + ". Raise deviceMemory.",
                    null);
        }
    }

    @Override
    public Collection<TableHandle> state(Engine engine) {
        return requireNonNull(states.get(engine)).values();
    }

    @Override
    public long estimate(long inputBytes, int rows) {
        return Operators.addCap(inputBytes, Math.max(0, options.scratch.bytesFor(inputBytes, rows)));
    }

    @Override
    public boolean isRetryable() {
        return options.retryable;
    }

    @Override
    public Result<TableHandle> run(TableHandle input, StepContext context) throws Exception {
        return Result.of(call(input, Piece.WHOLE, context).claimWith(input.checkpoint()));
    }

    @Override
    public TableHandle call(TableHandle input, Piece piece, StepContext context) throws Exception {
        Stream stream = new Stream(context.engine(), piece.isWhole() ? context.stream() : ANY_STREAM);
        TableFunction function = instances.get(stream);
        if (function == null) {
            function = requireNonNull(supplier.get(), "The function's supplier returned null");
            instances.put(stream, function);
        }
        Step step = new Step(context, input.schema(), piece, requireNonNull(states.get(context.engine())));
        try (GpuTable borrowed = new GpuTable(input.share())) {
            return Internals.claim(function.applyTo(borrowed, step));
        } finally {
            step.end();
        }
    }

    @Override
    public void close() {
        Set<TableFunction> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
        distinct.addAll(instances.values());
        List<AutoCloseable> all = new ArrayList<>(distinct);
        all.add(holds);
        Owned.closeAll(all);
    }
}
