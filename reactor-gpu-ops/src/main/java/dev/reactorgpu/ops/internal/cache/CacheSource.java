package dev.reactorgpu.ops.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** The latest version of some rows, which plans scan. A run keeps the version that it opened, however often that is replaced. Thread-safe. */
public abstract class CacheSource<V extends TableSnapshot & Resource> implements TableSource, Resource {
    private final String name;
    private final Sinks.Empty<Void> closing = Sinks.empty();

    // Guarded by this.
    private @Nullable Shared<V> current;
    private @Nullable SharedLoad latestLoad;
    private @Nullable Instant loadedAt;
    private long loadsBegun;
    private long currentLoad;
    private long versions;
    private boolean closed;

    /** The current version, with how many there have been and when it came. */
    record Loaded<V>(V version, long versions, Instant at) {}

    protected CacheSource(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("A cache needs a name that is not blank.");
        }
        this.name = name;
    }

    /** Makes a version at each subscription. It gives that to {@code replace}, which takes ownership and says whether it is the current one now. */
    protected abstract Mono<Boolean> read(Predicate<V> replace);

    /** Whether what holds its rows has been closed. */
    protected boolean isContextClosed() {
        return false;
    }

    public final String name() {
        return name;
    }

    /** A run that finds no version waits for the load that is under way, or else begins one. */
    @Override
    public final Mono<TableSnapshot> open(Options options) {
        return Mono.defer(() -> {
            Shared<V> version = null;
            Mono<Void> loading = null;
            synchronized (this) {
                requireOpen();
                if (current != null) {
                    version = current.share();
                } else {
                    Mono<Void> joined = latestLoad == null ? null : latestLoad.join();
                    loading = joined != null ? joined : begin(Context.empty());
                }
            }
            if (loading != null) {
                return loading.then(open(options));
            }
            options.scope().hold(requireNonNull(version));
            return Mono.just(version.get());
        });
    }

    /** Reads the rows anew. Of two loads that overlap, the one that began later counts. */
    public final Mono<Void> load() {
        return Mono.deferContextual(this::begin);
    }

    /** The load runs once the result is subscribed to. It is a pipeline of its own, so that no other seems to hold the cache's tables. */
    private synchronized Mono<Void> begin(ContextView subscriber) {
        requireOpen();
        long number = ++loadsBegun;
        SharedLoad load = new SharedLoad();
        latestLoad = load;
        return Mono.defer(() -> load.start(read(version -> replace(number, version))
                .takeUntilOther(closing.asMono())
                .onErrorComplete(failure -> isClosed())
                .then(Mono.<Void>fromRunnable(this::requireOpen))
                .contextWrite(unused -> Context.of(subscriber).delete(Position.class))));
    }

    private boolean replace(long load, V version) {
        Shared<V> loaded = new Shared<>(version);
        Shared<V> dropped = loaded;
        synchronized (this) {
            if (!closed && load > currentLoad) {
                dropped = current;
                current = loaded;
                currentLoad = load;
                loadedAt = Instant.now();
                versions++;
            }
        }
        if (dropped != null) {
            dropped.close();
        }
        return !loaded.equals(dropped);
    }

    /** The version stays open for as long as the caller holds this object's lock. */
    final synchronized Optional<Loaded<V>> loaded() {
        return Optional.ofNullable(current)
                .map(version -> new Loaded<>(version.get(), versions, requireNonNull(loadedAt)));
    }

    private synchronized boolean isClosed() {
        return closed || isContextClosed();
    }

    private void requireOpen() {
        if (isClosed()) {
            throw new GpuException(
                    "The cache \"" + name + "\" is closed" + (isContextClosed() ? ", and so is its GpuContext." : "."));
        }
    }

    @Override
    public void close() {
        Shared<V> dropped;
        synchronized (this) {
            closed = true;
            dropped = current;
            current = null;
        }
        closing.tryEmitEmpty();
        if (dropped != null) {
            dropped.close();
        }
    }
}
