package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/** The latest version of some rows, which plans scan. A run keeps the version that it opened, however often that is replaced. Thread-safe. */
public final class TableCache implements TableSource, Resource {
    private final String name;
    private final Flux<GpuTable> tables;
    private final Sinks.Empty<Void> closing = Sinks.empty();

    /** For all the runs that find no version yet. It belongs to none of their pipelines, and stops when the last has left. */
    private final Mono<Void> firstLoad;

    // Guarded by this.
    private @Nullable Shared<CacheVersion> current;
    private long loadsBegun;
    private long currentLoad;
    private boolean closed;

    /** Each load subscribes to the tables once. */
    public TableCache(String name, Flux<GpuTable> tables) {
        this.name = name;
        this.tables = tables;
        firstLoad = load().contextWrite(subscriber -> Context.empty())
                .flux()
                .share()
                .then();
    }

    @Override
    public boolean bringsContext() {
        return true;
    }

    @Override
    public Mono<TableSnapshot> open(Options options) {
        return Mono.defer(() -> {
            Shared<CacheVersion> version = share();
            if (version == null) {
                return firstLoad.then(open(options));
            }
            options.scope().hold(version);
            return Mono.just(version.get());
        });
    }

    private synchronized @Nullable Shared<CacheVersion> share() {
        requireOpen();
        return current == null ? null : current.share();
    }

    /** Reads the rows anew. Of two loads that overlap, the one that began later counts. */
    public Mono<Void> load() {
        return Mono.defer(() -> {
            long number = begin();
            Mono<Boolean> loading = QueryExecution.consume(
                    tables,
                    "The cache \"" + name + "\"",
                    (context, rows, columns) -> Stages.apply(
                                    rows,
                                    Stages.Options.named(context.name()),
                                    () -> new SegmentCutter(context, columns))
                            .collectList()
                            .map(segments -> replace(
                                    number,
                                    new CacheVersion(name, context.query().engine(), columns.schema(), segments))));
            return loading.takeUntilOther(closing.asMono()).then(Mono.fromRunnable(this::requireOpen));
        });
    }

    private synchronized long begin() {
        requireOpen();
        return ++loadsBegun;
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
            }
        }
        if (dropped != null) {
            dropped.close();
        }
        return !loaded.equals(dropped);
    }

    private synchronized void requireOpen() {
        if (closed) {
            throw new GpuException("The cache \"" + name + "\" is closed.");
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
        closing.tryEmitEmpty();
        if (dropped != null) {
            dropped.close();
        }
    }
}
