package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.internal.util.Threads;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * One run of a load, which stops when the last of those who wait for it has left. Unlike {@code Flux.share}, it never lets anyone join a
 * run that is being cancelled. Thread-safe.
 */
final class SharedLoad {
    private final Sinks.Empty<Void> outcome = Sinks.empty();
    private final Disposable.Swap running = Disposables.swap();

    // Guarded by this. Whoever starts the load is the first to wait.
    private int waiting = 1;
    private boolean ended;

    /** Subscribes to the work. The caller must subscribe to the result, once. */
    Mono<Void> start(Mono<Void> work) {
        running.update(work.subscribe(null, this::end, () -> end(null)));
        return await();
    }

    /** Null if it has ended or been cancelled. Otherwise the caller must subscribe to the result, once. */
    synchronized @Nullable Mono<Void> join() {
        if (ended || waiting == 0) {
            return null;
        }
        waiting++;
        return await();
    }

    /** Each gets a thread of its own, so one that blocks delays no other. */
    private Mono<Void> await() {
        return outcome.asMono().doFinally(signal -> leave()).publishOn(Threads.signals());
    }

    private void leave() {
        synchronized (this) {
            if (--waiting > 0) {
                return;
            }
        }
        running.dispose();
    }

    private void end(@Nullable Throwable failure) {
        synchronized (this) {
            ended = true;
        }
        var unused = failure == null ? outcome.tryEmitEmpty() : outcome.tryEmitError(failure);
    }
}
