package dev.reactorgpu.internal.stream;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** A fixed set of threads. JCudf works on the calling thread's own CUDA stream, so each thread is a stream. */
public final class StreamPool implements Resource {
    private static final long LINGER_SECONDS = 30;

    private final ThreadPoolExecutor threads;
    private final ThreadLocal<Integer> index;

    public StreamPool(int size) {
        AtomicInteger next = new AtomicInteger();
        threads = new ThreadPoolExecutor(
                size,
                size,
                LINGER_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Threads.daemons("reactor-gpu-stream"));
        index = ThreadLocal.withInitial(next::getAndIncrement);
    }

    /** Runs the job on a free stream, and tells it which. */
    public void execute(IntConsumer job) {
        threads.execute(() -> job.accept(index.get()));
    }

    /** The threads end a little later. A process often exits right after this, and CUDA can crash if a thread ends meanwhile. */
    @Override
    public void close() {
        threads.allowCoreThreadTimeOut(true);
    }
}
