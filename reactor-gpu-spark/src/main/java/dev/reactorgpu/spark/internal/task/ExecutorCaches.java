package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.cache.TableCache;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockResult;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.KnownSizeEstimation;
import reactor.core.publisher.Flux;
import scala.Option;
import scala.reflect.ClassTag;

/**
 * The parts of caches that this executor holds. Each is a block in Spark's memory, which only refers to the context's tables. Spark closes it when the
 * driver drops the cache.
 */
final class ExecutorCaches {
    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final ClassTag<Held> HELD = ClassTag.apply(Held.class);

    private ExecutorCaches() {}

    private record Held(TableCache rows, Engine engine) implements AutoCloseable, KnownSizeEstimation {
        @Override
        public long estimatedSize() {
            return 1024;
        }

        @Override
        public void close() {
            rows.close();
        }
    }

    /** Gives the part's rows until the task ends. If they are not here, it first loads them from {@code tables}. */
    static TableSnapshot open(CachedPart part, Supplier<Flux<GpuTable>> tables, Engine engine, TaskLoop loop) {
        BlockManager manager = SparkEnv.get().blockManager();
        BlockId id = new RDDBlockId(part.version(), part.index());
        TableSource.Options options = new TableSource.Options(loop.scope(), true, true, false);
        Option<BlockResult> found = manager.getLocalValues(id);
        if (found.isDefined()) {
            // The block stays locked until its values have ended.
            scala.collection.Iterator<Object> values = found.get().data();
            Held held = (Held) values.next();
            try {
                if (held.engine == engine) {
                    return loop.await(held.rows.open(options));
                }
            } finally {
                values.size();
            }
            manager.removeBlock(id, false);
        }
        Held loaded = new Held(
                TableCache.create(part.cache() + " #" + NUMBERS.incrementAndGet(), engine, tables.get()), engine);
        try (Owned owned = new Owned()) {
            owned.add(loaded);
            TableSnapshot rows = loop.await(loaded.rows.open(options));
            synchronized (ExecutorCaches.class) {
                // Another task may have loaded it meanwhile.
                boolean kept = manager.getStatus(id).isEmpty()
                        && manager.putSingle(id, loaded, StorageLevel.MEMORY_ONLY(), false, HELD);
                return kept ? owned.handOver(rows) : rows;
            }
        }
    }
}
