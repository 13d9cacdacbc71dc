package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/**
 * One task's share of a cache, which stays in the context of the executor that computed it. A task that does not find it there computes it again.
 *
 * @param version tells it apart from the parts of all other caches and loads
 */
public record CachedPart(String cache, int version, int index, TaskPlan plan, TableStatistics statistics)
        implements OpaqueSnapshot {
    public CachedPart with(TableStatistics measured) {
        return new CachedPart(cache, version, index, plan, measured);
    }

    @Override
    public String name() {
        return "Cache \"" + cache + "\"";
    }

    @Override
    public String origin() {
        return "The cache \"" + cache + "\"";
    }

    @Override
    public Schema schema() {
        return plan.plan().output().schema();
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        throw new IllegalStateException("A task reads the executor's copy instead");
    }
}
