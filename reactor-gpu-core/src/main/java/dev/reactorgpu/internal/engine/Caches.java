package dev.reactorgpu.internal.engine;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open caches of a context, by name. Thread-safe. Its lock is taken before that of a cache, never after it. */
public final class Caches {
    private static final Logger LOG = LoggerFactory.getLogger(Caches.class);

    private final Map<String, Cache> open = new TreeMap<>();
    private final Map<Object, Listener> listeners = new HashMap<>();
    private boolean closed;

    /** Rows that a context keeps between queries. Closing it must {@link #remove} it. */
    public interface Cache extends Resource {
        String name();

        Contents contents();
    }

    /**
     * What a cache has just now.
     *
     * @param cells its columns and indexes, to be measured only
     * @param loadedAt null before the first load
     */
    public record Contents(
            long rows,
            long plainBytes,
            List<TableCell> cells,
            long loads,
            @Nullable Instant loadedAt) {
        public static final Contents NONE = new Contents(0, 0, List.of(), 0, null);

        public long storedBytes() {
            return cells.stream().mapToLong(TableCell::bytes).sum();
        }

        public long deviceBytes() {
            return cells.stream()
                    .filter(TableCell::isOnDevice)
                    .mapToLong(TableCell::bytes)
                    .sum();
        }
    }

    /** Hears of caches under the lock, so that one name's events come in order. */
    public interface Listener {
        void opened(Cache cache);

        void closed(Cache cache);
    }

    /** Throws if the name is taken, or the context is closed. */
    public synchronized void add(Cache cache) {
        if (closed) {
            throw new GpuException(
                    "The cache \"" + cache.name() + "\" cannot be made, because its GpuContext is closed.");
        } else if (open.putIfAbsent(cache.name(), cache) != null) {
            throw new IllegalArgumentException("The context already has a cache \"" + cache.name()
                    + "\". Refresh that one, close it first, or choose another name.");
        }
        listeners.values().forEach(listener -> guard(() -> listener.opened(cache)));
    }

    public synchronized void remove(Cache cache) {
        if (open.remove(cache.name(), cache)) {
            listeners.values().forEach(listener -> guard(() -> listener.closed(cache)));
        }
    }

    /** Adds the listener, unless there is one for this key. It first hears of the caches that are open already. */
    public synchronized void listen(Object key, Listener listener) {
        if (listeners.putIfAbsent(key, listener) == null) {
            open.values().forEach(cache -> guard(() -> listener.opened(cache)));
        }
    }

    /** In the order of their names. */
    public synchronized List<Cache> list() {
        return List.copyOf(open.values());
    }

    /** The tables of them all. Two caches can share one. */
    Set<TableCell> cells() {
        return list().stream()
                .flatMap(cache -> cache.contents().cells().stream())
                .collect(Collectors.toSet());
    }

    /** Closes them all, and refuses new ones. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        Owned.closeAll(list());
    }

    private static void guard(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("The meters of a cache could not be changed.", e);
        }
    }
}
