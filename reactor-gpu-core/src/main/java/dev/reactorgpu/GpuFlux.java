package dev.reactorgpu;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.internal.util.CallSite;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Operators for {@link Flux#transform} and terminals for {@link Flux#as}. */
public final class GpuFlux {
    private GpuFlux() {}

    /** Same as {@link #map(TableFunction.Factory, MapOptions)} with {@link MapOptions#defaults()}. */
    public static TableOperator map(TableFunction.Factory function) {
        return map(function, MapOptions.defaults());
    }

    /**
     * Applies a function to each table, on several streams at once. The operator owns its inputs, and the subscriber
     * owns the results, which arrive on a thread that may block.
     *
     * @param function makes an instance for each stream and subscription, on that stream's thread, when it is first needed
     */
    public static TableOperator map(TableFunction.Factory function, MapOptions options) {
        requireNonNull(function);
        String name = options.name != null ? options.name : "map at " + CallSite.callerOf(GpuFlux.class);
        Stages.Options stage = new Stages.Options(name, Stages.WINDOW, options.ordered);
        return tables -> Internals.publish(
                Stages.apply(Internals.claim(tables), stage, () -> new MapOperator(function, options)));
    }

    /**
     * Marks a flux, of records or of tables, as one that never completes. A step of this library further downstream that would wait for
     * its end then fails at subscription, and a join streams it at once. Reactor's own {@code take} does not lift the mark.
     */
    public static <T> Function<Flux<T>, Flux<T>> endless() {
        return items -> Flux.deferContextual(subscriber -> {
            EndlessInput.announce(subscriber);
            return items;
        });
    }

    /** The lambda is in this class, because a cluster's errors skip those to name the user's function. */
    static FunctionRunner.Factory runners(TableFunction.Factory function, MapOptions options) {
        return () -> new MapOperator(function, options);
    }

    /**
     * A terminal for any operators. Every table that is still open when the result ends, for whatever reason, is closed
     * before the terminal signal. So {@code body} may drop tables, but must not let them out: {@link GpuTable#share}
     * one to keep it. Close each table when you are done with it all the same, or it will be spilled to make room.
     *
     * @param body is applied at each subscription, on the subscriber's thread
     */
    public static <T> Function<Flux<GpuTable>, Flux<T>> use(Function<Flux<GpuTable>, ? extends Publisher<T>> body) {
        requireNonNull(body);
        return tables -> Flux.usingWhen(
                Mono.fromSupplier(Scope::new),
                scope -> Flux.from(body.apply(tables.doOnNext(table -> scope.track(table.handle()))))
                        .doOnDiscard(GpuTable.class, GpuTable::close)
                        .contextWrite(Position.terminal(scope)::putInto),
                scope -> end(scope, Outcome.SUCCESS),
                (scope, error) -> end(scope, Outcome.failure(error)),
                scope -> end(scope, Outcome.CANCELLED));
    }

    private static Mono<Void> end(Scope scope, Outcome outcome) {
        return Mono.fromFuture(scope.end(outcome), true);
    }

    /**
     * A terminal that copies each table to the host when its rows are wanted, and closes it. It asks for a few tables
     * ahead. Rows arrive on a thread that may block, or on the one that requests them.
     */
    public static Function<Flux<GpuTable>, Flux<Row>> rows() {
        return RowTerminal.of(Row.class);
    }

    /**
     * The same for records. A component takes the column of its name, where case and underscores do not count, and
     * other columns are ignored. A missing column, a type that could lose values, or a null for a primitive is an error.
     */
    public static <R extends Record> Function<Flux<GpuTable>, Flux<R>> rows(Class<R> type) {
        return RowTerminal.of(requireNonNull(type));
    }
}
