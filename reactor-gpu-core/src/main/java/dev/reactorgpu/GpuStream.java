package dev.reactorgpu;

import dev.reactorgpu.internal.engine.BorrowedStream;
import dev.reactorgpu.internal.engine.Leaks;
import dev.reactorgpu.internal.util.Threads;
import java.util.concurrent.Callable;
import reactor.core.publisher.Mono;

/**
 * A stream borrowed from a context's pool, for work outside pipelines. It stays valid until it is closed, even if the
 * context is closed first. Thread-safe.
 */
public final class GpuStream implements AutoCloseable {
    private final BorrowedStream stream;

    GpuStream(BorrowedStream stream, String site) {
        this.stream = stream;
        Leaks.watch(this, () -> {
            if (stream.isOpen()) {
                Leaks.report(stream.engine(), "A stream borrowed at " + site);
                stream.close();
            }
        });
    }

    /**
     * Runs {@code work} on the stream's thread at each subscription, in order of subscription. JCudf calls and kernel
     * launches inside it use this stream. The result is signalled, on another thread, when the stream has finished them.
     * What the work allocates reserves nothing, but it cannot exceed the budget.
     */
    public <T> Mono<T> run(Callable<T> work) {
        return Mono.fromFuture(() -> stream.submit(work), true).publishOn(Threads.signals());
    }

    /** Returns the stream to the pool, after the work that is already queued on it. */
    @Override
    public void close() {
        stream.close();
    }
}
