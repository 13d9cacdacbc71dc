package dev.reactorgpu.internal.stream;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** A fixed set of threads. JCudf works on the calling thread's own CUDA stream, so each thread is a stream. */
public final class StreamPool implements Resource {
    private final ExecutorService threads;
    private final ThreadLocal<Integer> index;

    public StreamPool(int size) {
        AtomicInteger next = new AtomicInteger();
        threads = Executors.newFixedThreadPool(size, Threads.daemons("reactor-gpu-stream"));
        index = ThreadLocal.withInitial(next::getAndIncrement);
    }

    /** Runs the job on a free stream, and tells it which. */
    public void execute(IntConsumer job) {
        threads.execute(() -> job.accept(index.get()));
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
