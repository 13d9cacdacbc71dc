package dev.reactorgpu.internal.util;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spreads blocking work over the I/O threads. The caller works too, so a full pool cannot deadlock it. */
public final class Parallel<T> {
    private final List<T> items;
    private final Consumer<T> action;
    private int next;
    private int running;
    private int failedAt = Integer.MAX_VALUE;
    private @Nullable Throwable failure;

    private Parallel(List<T> items, Consumer<T> action) {
        this.items = items;
        this.action = action;
    }

    /** Returns when no call is running any more. After a failure it starts no more, and throws the earliest item's. */
    public static <T> void forEach(List<T> items, int threads, Consumer<T> action) {
        Parallel<T> work = new Parallel<>(items, action);
        for (int i = 1; i < Math.min(threads, items.size()); i++) {
            Threads.io().execute(work::help);
        }
        work.help();
        work.await();
    }

    public static <T, R> List<R> map(List<T> items, int threads, Function<T, R> function) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        List<Integer> indexes = IntStream.range(0, items.size()).boxed().toList();
        forEach(indexes, threads, i -> results.set(i, function.apply(items.get(i))));
        return indexes.stream().map(results::get).toList();
    }

    private void help() {
        for (int index = claim(); index >= 0; index = claim()) {
            try {
                action.accept(items.get(index));
                finish(index, null);
            } catch (RuntimeException | Error e) {
                finish(index, e);
            }
        }
    }

    private synchronized int claim() {
        if (failure != null || next == items.size()) {
            return -1;
        }
        running++;
        return next++;
    }

    private synchronized void finish(int index, @Nullable Throwable error) {
        if (error != null && index < failedAt) {
            failedAt = index;
            failure = error;
        }
        if (--running == 0) {
            notifyAll();
        }
    }

    private synchronized void await() {
        boolean interrupted = false;
        while (running > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
    }
}
