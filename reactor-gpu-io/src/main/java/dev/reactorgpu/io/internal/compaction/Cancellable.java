package dev.reactorgpu.io.internal.compaction;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.util.Threads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Long work on a thread that may block, for one subscriber. A cancel does not interrupt the thread, because that would close its files halfway. */
public final class Cancellable {
    private final String name;
    private final ContextView subscriber;
    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();

    private Cancellable(String name, ContextView subscriber) {
        this.name = name;
        this.subscriber = subscriber;
    }

    /** Takes a name for errors, which begins a sentence. */
    public static <T> Mono<T> run(String name, Function<Cancellable, T> work) {
        return Mono.create(sink -> {
            Cancellable run = new Cancellable(name, sink.contextView());
            sink.onCancel(() -> run.cancelled.complete(true));
            Threads.signals().schedule(() -> {
                try {
                    sink.success(work.apply(run));
                } catch (Throwable e) {
                    if (!run.isCancelled()) {
                        sink.error(Failures.deliverable(name, e));
                    }
                }
            });
        });
    }

    public boolean isCancelled() {
        return cancelled.isDone();
    }

    public void requireWanted() {
        if (isCancelled()) {
            throw new CancellationException(name + " was cancelled.");
        }
    }

    /** Waits for a value, which a cancel reaches too. */
    public <T> T await(Mono<T> step) {
        T value = step.takeUntilOther(Mono.fromFuture(cancelled, true))
                .contextWrite(subscriber)
                .block();
        requireWanted();
        return requireNonNull(value);
    }
}
