package dev.reactorgpu.spring.actuate;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.CacheStats;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.memory.Holdings;
import dev.reactorgpu.internal.observe.PipelineTrace;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Lists the running pipelines and what they hold, and the caches. */
@Endpoint(id = "gpu")
final class GpuEndpoint {
    record Report(
            BackendKind backend,
            boolean usable,
            long deviceBudget,
            long deviceBytes,
            long hostBytes,
            long diskBytes,
            List<Pipeline> pipelines,
            List<Cache> caches)
            implements OperationResponseBody {}

    record Pipeline(long id, long ageMillis, String source, List<String> stages, Holdings holds) {}

    record Cache(
            String name,
            long rowCount,
            long storedBytes,
            long deviceBytes,
            long plainBytes,
            long loads,
            @Nullable String loadedAt) {
        static Cache of(CacheStats stats) {
            return new Cache(
                    stats.name(),
                    stats.rowCount(),
                    stats.storedBytes(),
                    stats.deviceBytes(),
                    stats.plainBytes(),
                    stats.loads(),
                    stats.loadedAt().map(Instant::toString).orElse(null));
        }
    }

    private final GpuContext gpu;

    GpuEndpoint(GpuContext gpu) {
        this.gpu = gpu;
    }

    @ReadOperation
    Report report() {
        Engine engine = Internals.engine(gpu);
        Map<PipelineTrace, Holdings> held = engine.semaphore().holdings();
        List<Pipeline> pipelines = engine.monitor().running().stream()
                .map(trace -> new Pipeline(
                        trace.id(),
                        trace.age().toMillis(),
                        trace.source(),
                        trace.stages(),
                        held.getOrDefault(trace, Holdings.NONE)))
                .toList();
        GpuStats stats = gpu.stats();
        return new Report(
                gpu.backend(),
                gpu.isUsable(),
                stats.deviceBudget(),
                stats.deviceBytes(),
                stats.hostBytes(),
                stats.diskBytes(),
                pipelines,
                gpu.caches().stream().map(Cache::of).toList());
    }
}
