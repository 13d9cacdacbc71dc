package dev.reactorgpu.internal.compile;

import dev.reactorgpu.internal.util.Resource;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Background work that only saves time. Its failures are dropped, since whoever needs the result meets them again. Thread-safe. */
public final class OptionalJobs implements Resource {
    private static final Logger LOG = LoggerFactory.getLogger(OptionalJobs.class);

    private final Executor executor;
    private final ReadWriteLock running = new ReentrantReadWriteLock();
    private volatile boolean closed;

    public OptionalJobs(Executor executor) {
        this.executor = executor;
    }

    public void start(Runnable job) {
        executor.execute(() -> runUnlessClosed(job));
    }

    private void runUnlessClosed(Runnable job) {
        running.readLock().lock();
        try {
            if (!closed) {
                job.run();
            }
        } catch (RuntimeException | Error e) {
            // Full device memory and a missing native library are both errors.
            LOG.debug("Optional background work failed.", e);
        } finally {
            running.readLock().unlock();
        }
    }

    /** Skips the jobs that have not begun, and waits for the others. */
    @Override
    public void close() {
        running.writeLock().lock();
        try {
            closed = true;
        } finally {
            running.writeLock().unlock();
        }
    }
}
