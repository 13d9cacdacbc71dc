package dev.reactorgpu.spring.actuate;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Publishes a context's {@link GpuStats} as {@code reactor.gpu.*} meters. It uses nothing of Spring. */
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
            rows("read", GpuStats::rowsRead),
            rows("written", GpuStats::rowsWritten),
            bytes("read", GpuStats::bytesRead),
            bytes("written", GpuStats::bytesWritten));

    private final GpuContext gpu;

    public GpuMetrics(GpuContext gpu) {
        this.gpu = gpu;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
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
        return new Figure("rows", Tags.of("direction", direction), null, "Rows of Parquet files", value);
    }

    private static Figure bytes(String direction, ToDoubleFunction<GpuStats> value) {
        return new Figure("io", Tags.of("direction", direction), BYTES, "Bytes of Parquet files", value);
    }
}
