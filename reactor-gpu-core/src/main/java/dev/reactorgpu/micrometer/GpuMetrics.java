package dev.reactorgpu.micrometer;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.memory.MemorySemaphore;
import dev.reactorgpu.internal.observe.OpenFiles;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Publishes a context's memory, caches, totals and times as {@code reactor.gpu.*} meters. */
public final class GpuMetrics implements MeterBinder {
    private static final String BYTES = "bytes";

    private record Figure(
            String name, Tags tags, @Nullable String unit, String description, ToDoubleFunction<GpuStats> value) {
        double read(GpuContext gpu) {
            return value.applyAsDouble(gpu.stats());
        }
    }

    private static final List<Figure> GAUGES = List.of(
            new Figure("memory.budget", Tags.empty(), BYTES, "The device budget", GpuStats::deviceBudget),
            used("device", GpuStats::deviceBytes),
            used("host", GpuStats::hostBytes),
            used("disk", GpuStats::diskBytes),
            peak("device", GpuStats::peakDeviceBytes),
            peak("host", GpuStats::peakHostBytes),
            new Figure("memory.pinned", Tags.empty(), BYTES, "Host memory locked for transfers", GpuStats::pinnedBytes),
            new Figure("tables.open", Tags.empty(), null, "Tables with an open handle", GpuStats::openTables));

    private static final List<Figure> COUNTERS = List.of(
            spilled("device", GpuStats::spilledBytes),
            spilled("host", GpuStats::spilledToDiskBytes),
            new Figure("retries", Tags.empty(), null, "Steps run again after an allocation failed", GpuStats::retries),
            new Figure("leaks", Tags.empty(), null, "Handles that were lost while open", GpuStats::leakedHandles),
            new Figure("rows.late", Tags.empty(), null, "Rows that came too late for a window", GpuStats::lateRows),
            rows("read", GpuStats::rowsRead),
            rows("written", GpuStats::rowsWritten),
            bytes("read", GpuStats::bytesRead),
            bytes("written", GpuStats::bytesWritten));

    private final GpuContext gpu;

    public GpuMetrics(GpuContext gpu) {
        this.gpu = gpu;
    }

    /** The registry's timers are then updated on stream and I/O threads, for as long as the context lives. */
    @Override
    public void bindTo(MeterRegistry registry) {
        Engine engine = Internals.engine(gpu);
        engine.monitor().onTasks(registry, new TaskTimers(registry));
        engine.caches().listen(registry, new CacheMeters(registry));
        Gauge.builder("reactor.gpu.steps.waiting", engine.semaphore(), MemorySemaphore::waiters)
                .description("Steps that wait for a stream or for memory")
                .register(registry);
        Gauge.builder(
                        "reactor.gpu.pipelines.running",
                        engine.monitor(),
                        monitor -> monitor.running().size())
                .description("Pipelines that have begun and not ended")
                .register(registry);
        Gauge.builder("reactor.gpu.files.open", OpenFiles::count)
                .description("Local files that the process's sources and sinks have open")
                .register(registry);
        Gauge.builder("reactor.gpu.usable", gpu, context -> context.isUsable() ? 1 : 0)
                .description("1 until the context is closed or its GPU is lost")
                .register(registry);
        for (Figure figure : GAUGES) {
            Gauge.builder("reactor.gpu." + figure.name(), gpu, figure::read)
                    .tags(figure.tags())
                    .baseUnit(figure.unit())
                    .description(figure.description())
                    .register(registry);
        }
        for (Figure figure : COUNTERS) {
            FunctionCounter.builder("reactor.gpu." + figure.name(), gpu, figure::read)
                    .tags(figure.tags())
                    .baseUnit(figure.unit())
                    .description(figure.description())
                    .register(registry);
        }
    }

    private static Figure used(String tier, ToDoubleFunction<GpuStats> value) {
        return new Figure("memory.used", Tags.of("tier", tier), BYTES, "Memory in use", value);
    }

    private static Figure peak(String tier, ToDoubleFunction<GpuStats> value) {
        return new Figure("memory.peak", Tags.of("tier", tier), BYTES, "The most memory that has been in use", value);
    }

    private static Figure spilled(String tier, ToDoubleFunction<GpuStats> value) {
        return new Figure("spilled", Tags.of("from", tier), BYTES, "Tables that a tier had no room for", value);
    }

    private static Figure rows(String direction, ToDoubleFunction<GpuStats> value) {
        return new Figure("rows", Tags.of("direction", direction), null, "Rows of files", value);
    }

    private static Figure bytes(String direction, ToDoubleFunction<GpuStats> value) {
        return new Figure("io", Tags.of("direction", direction), BYTES, "Bytes of files", value);
    }
}
