package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.engine.Caches;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A cache whose rows lie in one context. */
public final class TableCache extends CacheSource<CacheVersion> implements Caches.Cache {
    private final Engine engine;
    private final Flux<GpuTable> tables;

    private TableCache(String name, Engine engine, Flux<GpuTable> tables) {
        super(name);
        this.engine = engine;
        this.tables = tables;
    }

    /** Adds a cache to the context. Each load subscribes to the tables once. */
    public static TableCache create(String name, Engine engine, Flux<GpuTable> tables) {
        TableCache cache = new TableCache(name, engine, tables);
        engine.caches().add(cache);
        return cache;
    }

    @Override
    public boolean bringsContext() {
        return true;
    }

    @Override
    protected Mono<Boolean> read(Predicate<CacheVersion> replace) {
        return QueryExecution.consume(
                tables,
                "cache \"" + name() + "\"",
                (context, rows, columns) -> SegmentCutter.apply(context, rows, columns)
                        .collectList()
                        .map(segments -> replace.test(new CacheVersion(name(), engine, columns.schema(), segments))));
    }

    @Override
    protected boolean isContextClosed() {
        return engine.isClosed();
    }

    @Override
    public synchronized Caches.Contents contents() {
        return loaded().map(now -> new Caches.Contents(
                        now.version().rows(),
                        now.version().plainBytes(),
                        now.version().cells(),
                        now.versions(),
                        now.at()))
                .orElse(Caches.Contents.NONE);
    }

    @Override
    public void close() {
        engine.caches().remove(this);
        super.close();
    }
}
