package dev.reactorgpu.spring.internal;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import java.io.File;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code reactor-gpu.*} properties.
 *
 * @param backend Where to compute. "auto" takes the GPU if one works, and "gpu" never falls back.
 * @param deviceMemory Device budget. By default 80% of the GPU's free memory, or a quarter of the machine's on the CPU.
 * @param hostMemory Host memory for spilled tables and file buffers. By default a quarter of the machine's.
 * @param diskLimit Most that is spilled to disk. By default only the disk limits it.
 * @param spillFolder Where tables spill to disk. By default the JVM's temporary folder.
 * @param streams How many steps can run at once. By default one for each core, from 2 to 16.
 * @param maxPipelines How many limited pipelines may be running or waiting. Further ones are refused.
 * @param shutdownGrace How long running pipelines may go on once the application is stopping.
 * @param web Settings for HTTP bodies.
 */
@ConfigurationProperties("reactor-gpu")
public record GpuProperties(
        @DefaultValue("auto") BackendKind backend,
        @Nullable DataSize deviceMemory,
        @Nullable DataSize hostMemory,
        @Nullable DataSize diskLimit,
        @Nullable File spillFolder,
        @Nullable Integer streams,
        @DefaultValue("64") int maxPipelines,
        @DefaultValue("20s") Duration shutdownGrace,
        @DefaultValue Web web) {

    public GpuProperties {
        requirePositive("device-memory", deviceMemory);
        requirePositive("host-memory", hostMemory);
        requirePositive("disk-limit", diskLimit);
        require(streams == null || streams > 0, "streams", "positive", streams);
        require(maxPipelines > 0, "max-pipelines", "positive", maxPipelines);
        require(!shutdownGrace.isNegative(), "shutdown-grace", "zero or more", shutdownGrace);
    }

    /**
     * Settings for HTTP bodies.
     *
     * @param maxRequestSize Largest request body of tables that the server accepts, both as it is sent and once it is decompressed and decoded. -1 allows endless uploads.
     * @param maxBatchSize Largest decoded record batch, Arrow file or JSON line that is read, from a request or a response.
     * @param stallTimeout How long a client may take or send nothing before its pipeline is cancelled.
     * @param retryAfter What a refused request is told to wait, rounded up to seconds.
     * @param csvEscapeFormulas Whether to put an apostrophe before CSV text that a spreadsheet would take for a formula.
     */
    public record Web(
            @DefaultValue("128MB") DataSize maxRequestSize,
            @DefaultValue("512MB") DataSize maxBatchSize,
            @DefaultValue("60s") Duration stallTimeout,
            @DefaultValue("1s") Duration retryAfter,
            @DefaultValue("true") boolean csvEscapeFormulas) {

        public static final long UNLIMITED = -1;

        public Web {
            require(
                    maxRequestSize.toBytes() > 0 || maxRequestSize.toBytes() == UNLIMITED,
                    "web.max-request-size",
                    "positive, or -1 for no limit",
                    maxRequestSize);
            requirePositive("web.max-batch-size", maxBatchSize);
            require(stallTimeout.toMillis() > 0, "web.stall-timeout", "at least 1ms", stallTimeout);
            require(!retryAfter.isNegative(), "web.retry-after", "zero or more", retryAfter);
        }
    }

    public GpuContext.Builder builder() {
        GpuContext.Builder builder = GpuContext.builder().backend(backend);
        Optional.ofNullable(deviceMemory).map(DataSize::toBytes).ifPresent(builder::deviceMemory);
        Optional.ofNullable(hostMemory).map(DataSize::toBytes).ifPresent(builder::hostMemory);
        Optional.ofNullable(diskLimit).map(DataSize::toBytes).ifPresent(builder::diskLimit);
        Optional.ofNullable(spillFolder).map(File::toPath).ifPresent(builder::spillFolder);
        Optional.ofNullable(streams).ifPresent(builder::streams);
        return builder;
    }

    private static void requirePositive(String name, @Nullable DataSize size) {
        require(size == null || size.toBytes() > 0, name, "positive", size);
    }

    private static void require(boolean holds, String name, String rule, @Nullable Object value) {
        if (!holds) {
            throw new IllegalArgumentException("reactor-gpu." + name + " must be " + rule + ", but is " + value + ".");
        }
    }
}
