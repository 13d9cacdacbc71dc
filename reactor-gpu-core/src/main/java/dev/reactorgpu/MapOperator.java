package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import reactor.core.publisher.Operators;

/** Applies a user's function to each table, with one instance for each stream that gets work. */
final class MapOperator implements Operator<TableHandle, TableHandle>, TableTask.Action<TableHandle> {
    private final Supplier<? extends TableFunction> supplier;
    private final MapOptions options;
    private final Map<Stream, TableFunction> instances = new ConcurrentHashMap<>();
    /** An instance may own device memory, which must be freed before the pool is. */
    private final Map<Engine, Resource> holds = new HashMap<>();

    private record Stream(Engine engine, int index) {}

    MapOperator(Supplier<? extends TableFunction> supplier, MapOptions options) {
        this.supplier = supplier;
        this.options = options;
    }

    @Override
    public List<Task<TableHandle>> accept(TableHandle input) {
        holds.computeIfAbsent(input.engine(), Engine::hold);
        return List.of(new TableTask<>(input, this));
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
        Stream stream = new Stream(context.engine(), context.stream());
        TableFunction function = instances.get(stream);
        if (function == null) {
            function = requireNonNull(supplier.get(), "The function's supplier returned null");
            instances.put(stream, function);
        }
        Step step = new Step(context, input.schema());
        try (GpuTable borrowed = new GpuTable(input.share())) {
            return Result.of(Internals.claim(function.applyTo(borrowed, step)));
        } finally {
            step.end();
        }
    }

    @Override
    public void close() {
        Set<TableFunction> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
        distinct.addAll(instances.values());
        List<AutoCloseable> all = new ArrayList<>(distinct);
        all.addAll(holds.values());
        Owned.closeAll(all);
    }
}
