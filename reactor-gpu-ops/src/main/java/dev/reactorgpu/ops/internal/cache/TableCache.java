package dev.reactorgpu.ops.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Caches;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** The latest version of some rows, which plans scan. A run keeps the version that it opened, however often that is replaced. Thread-safe. */
public final class TableCache implements TableSource, Caches.Cache {
    private final String name;
    private final Engine engine;
    private final Flux<GpuTable> tables;
    private final Sinks.Empty<Void> closing = Sinks.empty();

    // Guarded by this.
    private @Nullable Shared<CacheVersion> current;
    private @Nullable SharedLoad latestLoad;
    private @Nullable Instant loadedAt;
    private long loadsBegun;
    private long currentLoad;
    private long versions;
    private boolean closed;

    private TableCache(String name, Engine engine, Flux<GpuTable> tables) {
        this.name = name;
        this.engine = engine;
        this.tables = tables;
    }

    /** Adds a cache to the context. Each load subscribes to the tables once. */
    public static TableCache create(String name, Engine engine, Flux<GpuTable> tables) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("A cache needs a name that is not blank.");
        }
        TableCache cache = new TableCache(name, engine, tables);
        engine.caches().add(cache);
        return cache;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean bringsContext() {
        return true;
    }

    /** A run that finds no version waits for the load that is under way, or else begins one. */
    @Override
    public Mono<TableSnapshot> open(Options options) {
        return Mono.defer(() -> {
            Shared<CacheVersion> version = null;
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
    public Mono<Void> load() {
        return Mono.deferContextual(this::begin);
    }

    /** The load runs once the result is subscribed to. It is a pipeline of its own, so that no other seems to hold the cache's tables. */
    private synchronized Mono<Void> begin(ContextView subscriber) {
        requireOpen();
        long number = ++loadsBegun;
        SharedLoad load = new SharedLoad();
        latestLoad = load;
        return Mono.defer(() -> load.start(
                read(number).contextWrite(unused -> Context.of(subscriber).delete(Position.class))));
    }

    private Mono<Void> read(long load) {
        Mono<Boolean> reading = QueryExecution.consume(
                tables,
                "cache \"" + name + "\"",
                (context, rows, columns) -> SegmentCutter.apply(context, rows, columns)
                        .collectList()
                        .map(segments -> replace(load, new CacheVersion(name, engine, columns.schema(), segments))));
        return reading.takeUntilOther(closing.asMono())
                .onErrorComplete(failure -> isClosed())
                .then(Mono.fromRunnable(this::requireOpen));
    }

    /** Takes ownership of the version, and returns whether it is the current one now. */
    private boolean replace(long load, CacheVersion version) {
        Shared<CacheVersion> loaded = new Shared<>(version);
        Shared<CacheVersion> dropped = loaded;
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

    @Override
    public synchronized Caches.Contents contents() {
        if (current == null) {
            return Caches.Contents.NONE;
        }
        CacheVersion version = current.get();
        return new Caches.Contents(version.rows(), version.plainBytes(), version.cells(), versions, loadedAt);
    }

    private synchronized boolean isClosed() {
        return closed || engine.isClosed();
    }

    private void requireOpen() {
        if (isClosed()) {
            throw new GpuException(
                    "The cache \"" + name + "\" is closed" + (engine.isClosed() ? ", and so is its GpuContext." : "."));
        }
    }

    @Override
    public void close() {
        Shared<CacheVersion> dropped;
        synchronized (this) {
            closed = true;
            dropped = current;
            current = null;
        }
        engine.caches().remove(this);
        closing.tryEmitEmpty();
        if (dropped != null) {
            dropped.close();
        }
    }
}
