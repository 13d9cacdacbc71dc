package dev.reactorgpu;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.StepContext;
import java.lang.ref.Reference;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** The door from the public types to their internals, for this project's other modules. It is not part of the API. */
public final class Internals {
    private Internals() {}

    public static Engine engine(GpuContext context) {
        return context.engine();
    }

    public static Engine engine(GpuTable table) {
        return table.handle().engine();
    }

    public static Progress progress(StreamPosition position) {
        return position.progress;
    }

    public static StreamPosition position(Progress progress) {
        return new StreamPosition(progress);
    }

    public static StepContext context(Step step) {
        return step.context();
    }

    /** For an operator that decides itself which rows each call of a function gets. */
    public static FunctionRunner.Factory runners(TableFunction.Factory function, MapOptions options) {
        return GpuFlux.runners(function, options);
    }

    /** Builds a context whose backend is wrapped, as tests do to inject faults. */
    public static GpuContext build(GpuContext.Builder builder, UnaryOperator<Backend> decorator) {
        return builder.build(decorator);
    }

    /** The data of a function's input. */
    public static Batch batch(GpuTable input) {
        return input.handle().cell().batch();
    }

    /** Borrows a state's bytes, padded with zeros, as one int64 column without nulls. */
    public static Batch batch(Step step, SharedState state) {
        return step.batch(state);
    }

    public static GpuTable publish(TableHandle handle) {
        return new GpuTable(handle);
    }

    /** Ends a flux of our own operators, which the subscriber's error mode then does not reach. */
    public static Flux<GpuTable> publish(Flux<TableHandle> handles) {
        return handles.map(GpuTable::new).contextWrite(ContextBoundary::enter);
    }

    /** Takes the table over, and leaves its earlier handle closed. */
    public static TableHandle claim(GpuTable table) {
        try {
            return table.handle().claim();
        } finally {
            Reference.reachabilityFence(table);
        }
    }

    /** Takes each table over. The subscriber must be a stage, which never drops one. */
    public static Flux<TableHandle> claim(Flux<GpuTable> tables) {
        return tables.doOnDiscard(GpuTable.class, GpuTable::close)
                .contextWrite(ContextBoundary::leave)
                .map(Internals::claim);
    }
}
