package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cache.CacheSource;
import reactor.core.publisher.Mono;

/**
 * A frame's rows, kept for many queries in a context, or in those of a cluster's executors. They count against its budget, and spill to host memory and disk when running work
 * needs the room. Closing the context closes it too. Thread-safe.
 */
public final class FrameCache implements AutoCloseable {
    private final CacheSource<?> rows;
    private final Frame frame;

    FrameCache(CacheSource<?> rows) {
        this.rows = rows;
        frame = new Frame(new UnresolvedPlan(rows));
    }

    public String name() {
        return rows.name();
    }

    /** Scans the rows, in their order. A run sees them as they were when it began, and loads them first if there are none yet. */
    public Frame frame() {
        return frame;
    }

    /**
     * Runs the cached frame again at each subscription, and then replaces all rows at once. Until then, and if it fails or is cancelled,
     * queries see the old rows. It signals on a thread that may block.
     */
    public Mono<Void> refresh() {
        return rows.load();
    }

    /** Stops any load, and frees the rows once the queries that are running have ended. Later queries fail, and the name is free again. */
    @Override
    public void close() {
        rows.close();
    }

    @Override
    public String toString() {
        return "FrameCache[" + name() + "]";
    }
}
