package dev.reactorgpu.internal.engine;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One thread of the stream pool, which runs only its borrower's jobs until it is closed. */
public final class BorrowedStream implements Resource {
    private final Engine engine;
    private final Queue<Runnable> jobs = new ArrayDeque<>();
    private boolean open = true;

    public BorrowedStream(Engine engine) {
        this.engine = engine;
        engine.requireOpen();
        Resource hold = engine.hold();
        if (!engine.semaphore().tryWithdrawStream()) {
            hold.close();
            throw new GpuException("No stream can be borrowed: the last of " + engine.streams()
                    + " stays for pipelines. Close one, or raise streams.");
        }
        Threads.whereBlockingIsAllowed(() -> engine.streamPool().execute(stream -> {
            try (hold) {
                for (Runnable job = take(); job != null; job = take()) {
                    job.run();
                }
            }
        }));
    }

    public Engine engine() {
        return engine;
    }

    public synchronized boolean isOpen() {
        return open;
    }

    /** The result completes on the stream's thread, after the stream has finished the work. */
    public synchronized <T> CompletableFuture<T> submit(Callable<T> work) {
        if (!open) {
            throw new IllegalStateException("This stream has been closed.");
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        jobs.add(() -> {
            try {
                result.complete(callAndAwait(work));
            } catch (Throwable e) {
                result.completeExceptionally(deliverable(e));
            }
        });
        notifyAll();
        return result;
    }

    private Throwable deliverable(Throwable failure) {
        Throwable lost = engine.health().diagnose(failure);
        if (lost != null) {
            return lost;
        }
        return failure instanceof Error
                ? new GpuException("Work on a borrowed stream failed: " + failure, failure)
                : failure;
    }

    private <T> T callAndAwait(Callable<T> work) throws Exception {
        engine.health().requireAlive();
        Resource idleStream = engine.backend()::await;
        try (idleStream) {
            return work.call();
        }
    }

    private synchronized @Nullable Runnable take() {
        while (open && jobs.isEmpty()) {
            try {
                wait();
            } catch (InterruptedException e) {
                // The thread is the borrower's until close(), whatever a job did to it.
            }
        }
        return jobs.poll();
    }

    @Override
    public void close() {
        synchronized (this) {
            if (!open) {
                return;
            }
            open = false;
            notifyAll();
        }
        Threads.whereBlockingIsAllowed(engine.semaphore()::returnStream);
    }
}
