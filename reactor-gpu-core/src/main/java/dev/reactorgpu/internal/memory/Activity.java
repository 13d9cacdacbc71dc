package dev.reactorgpu.internal.memory;

import dev.reactorgpu.internal.observe.PipelineTrace;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Counts what one pipeline is doing, so that the semaphore can tell a source that should wait from one that is stuck. */
public final class Activity {
    private final PipelineTrace trace = new PipelineTrace();
    private final AtomicInteger busy = new AtomicInteger();
    private final AtomicLong grantedBytes = new AtomicLong();
    private final Set<MemorySemaphore> watchers = new CopyOnWriteArraySet<>();

    public PipelineTrace trace() {
        return trace;
    }

    public void enter() {
        busy.incrementAndGet();
    }

    public void exit() {
        if (busy.decrementAndGet() == 0) {
            watchers.forEach(MemorySemaphore::dispatch);
        }
    }

    boolean isBusy() {
        return busy.get() > 0;
    }

    /** All that its steps have reserved so far, which tells a small query from a batch job. */
    long grantedBytes() {
        return grantedBytes.get();
    }

    void granted(long bytes) {
        grantedBytes.addAndGet(bytes);
    }

    void watch(MemorySemaphore semaphore) {
        watchers.add(semaphore);
    }
}
