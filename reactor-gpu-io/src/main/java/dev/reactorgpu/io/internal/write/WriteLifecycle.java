package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Ends a write in one order, however it ends: its stages stop, its blocking work returns, and then its resources are closed. */
final class WriteLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(WriteLifecycle.class);

    private final Scope scope;
    private final Resource running;
    private final Owned resources = new Owned();

    /** Closed after the resources, so that whoever waits for the context to be idle also waits for staging to be gone. */
    private final Owned engineHold = new Owned();

    private volatile boolean ended;

    WriteLifecycle(Scope scope) {
        this.scope = scope;
        running = scope.activity().trace().hold();
    }

    /** For one subscriber, whose terminal signal comes after the end. */
    <T> Flux<T> around(Flux<T> work) {
        return Flux.usingWhen(
                Mono.just(this),
                unused -> work,
                unused -> end(Outcome.SUCCESS),
                (unused, error) -> end(Outcome.failure(error)),
                unused -> end(Outcome.CANCELLED));
    }

    /** The same, and the value comes after the end too. */
    <T> Mono<T> around(Mono<T> work) {
        return around(work.flux()).singleOrEmpty();
    }

    /** Runs work that blocks, and is empty for null. A cancel does not interrupt it, because that would close its files halfway. */
    <T> Mono<T> unlessEnded(Supplier<@Nullable T> work) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(() -> run(work), Threads.signals()::schedule), true)
                .onErrorMap(error -> Failures.deliverable("A write", error));
    }

    /** A failure after a cancel has no subscriber, and Reactor would log it as an error. */
    private synchronized <T> @Nullable T run(Supplier<@Nullable T> work) {
        try {
            return ended ? null : work.get();
        } catch (RuntimeException e) {
            if (!ended) {
                throw e;
            } else if (!(e instanceof CancellationException)) {
                LOG.warn("A write failed after it was cancelled.", e);
            }
            return null;
        }
    }

    boolean hasEnded() {
        return ended;
    }

    /** For blocking work and for stages, both of which come before the end. The last resource is closed first. */
    synchronized <R extends Resource> R closeAtEnd(R resource) {
        return resources.add(resource);
    }

    synchronized void hold(Engine engine) {
        engineHold.add(engine.hold());
    }

    private Mono<Void> end(Outcome outcome) {
        ended = true;
        return Mono.fromFuture(
                scope.end(outcome).whenCompleteAsync((swept, failure) -> release(), Threads.signals()::schedule), true);
    }

    private synchronized void release() {
        try (engineHold;
                running) {
            resources.close();
        }
    }
}
