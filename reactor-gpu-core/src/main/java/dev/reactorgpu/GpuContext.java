package dev.reactorgpu;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.error.GpuUnavailableException;
import dev.reactorgpu.error.MissingJvmOptionException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.cpu.CpuBackend;
import dev.reactorgpu.internal.cudf.CudaDriver;
import dev.reactorgpu.internal.cudf.CudfBackend;
import dev.reactorgpu.internal.cudf.CudfLoader;
import dev.reactorgpu.internal.engine.BorrowedStream;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Settings;
import dev.reactorgpu.internal.host.ArrowImport;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.CallSite;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The streams, memory budget and spill space that pipelines run in. Make one for the process and share it: it is
 * thread-safe, and its pipelines take turns.
 */
public final class GpuContext implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GpuContext.class);

    private final Engine engine;
    private final String backendReason;

    GpuContext(Engine engine, String backendReason) {
        this.engine = engine;
        this.backendReason = backendReason;
    }

    /** Makes a context whose limits all come from the machine. It blocks while the GPU starts. */
    public static GpuContext create() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Returns {@link BackendKind#GPU} or {@link BackendKind#CPU}. */
    public BackendKind backend() {
        return engine.backend().isGpu() ? BackendKind.GPU : BackendKind.CPU;
    }

    /** Says which GPU and driver were found, or why none is used. */
    public String backendReason() {
        return backendReason;
    }

    /** Whether it can still run steps. It cannot after {@link #close} or a {@link DeviceLostException}. */
    public boolean isUsable() {
        return engine.isUsable();
    }

    /** Takes a snapshot of the memory in use and the running totals. */
    public GpuStats stats() {
        return new GpuStats(engine);
    }

    /** Takes a snapshot of each open cache, in the order of their names. */
    public List<CacheStats> caches() {
        return engine.caches().list().stream().map(CacheStats::new).toList();
    }

    /**
     * Copies Arrow vectors into a new table, which the caller owns. The caller also keeps owning {@code root}.
     *
     * <p>The copy waits in host memory or on disk until a step needs it. This method blocks.
     */
    public GpuTable fromArrow(VectorSchemaRoot root) {
        Threads.requireBlockingAllowed("fromArrow");
        Resource hold = engine.hold();
        try (hold) {
            engine.requireOpen();
            Schema schema = Types.normalize(root.getSchema());
            HostTable copy = ArrowImport.copy(root, schema, engine.hostAllocator());
            return new GpuTable(engine.adopt(copy, schema, "fromArrow at " + CallSite.callerOf(GpuContext.class)));
        }
    }

    /**
     * Makes a table, which the caller owns, with a column for each component of the record. A {@code BigDecimal} needs
     * {@link Digits}. Times are truncated to microseconds, and an {@code OffsetDateTime} keeps its instant but not its offset.
     * The table waits in host memory or on disk until a step needs it. This method blocks: for a flux, use {@link MicroBatches}.
     */
    public <R extends Record> GpuTable fromRecords(Class<R> type, List<R> records) {
        Threads.requireBlockingAllowed("fromRecords");
        return new GpuTable(
                RecordWriter.of(type).table(engine, records, "fromRecords at " + CallSite.callerOf(GpuContext.class)));
    }

    /**
     * Takes a stream out of the pool until the caller closes it. One stream always stays for pipelines, so asking for
     * the last one is an error.
     */
    public GpuStream borrowStream() {
        return new GpuStream(new BorrowedStream(engine), CallSite.callerOf(GpuContext.class));
    }

    /**
     * Refuses further work, so running pipelines fail at their next step, and closes its caches. Open tables and borrowed
     * streams stay valid, and the native resources are freed with the last of them.
     */
    @Override
    public void close() {
        engine.close();
    }

    Engine engine() {
        return engine;
    }

    /** Limits for a context. None is required, and sizes are in bytes. */
    public static final class Builder {
        private BackendKind backend = BackendKind.AUTO;
        private OptionalLong deviceMemory = OptionalLong.empty();
        private OptionalLong hostMemory = OptionalLong.empty();
        private long diskLimit = Long.MAX_VALUE;
        private Path spillFolder = Path.of(System.getProperty("java.io.tmpdir"));
        private int streams = Settings.defaultStreams();

        private Builder() {}

        public Builder backend(BackendKind kind) {
            backend = requireNonNull(kind);
            return this;
        }

        /** The device budget. The default is 80% of the GPU's free memory, or half of the largest Java heap on the CPU. */
        public Builder deviceMemory(long bytes) {
            deviceMemory = OptionalLong.of(Sizes.positive("deviceMemory", bytes));
            return this;
        }

        /** Host memory for spilled tables and file buffers. The default is a quarter of the machine's. */
        public Builder hostMemory(long bytes) {
            hostMemory = OptionalLong.of(Sizes.positive("hostMemory", bytes));
            return this;
        }

        /** The most that is spilled to disk. By default only the disk limits it. */
        public Builder diskLimit(long bytes) {
            diskLimit = Sizes.positive("diskLimit", bytes);
            return this;
        }

        /** Where tables spill to disk. The default is {@code java.io.tmpdir}. */
        public Builder spillFolder(Path folder) {
            spillFolder = requireNonNull(folder);
            return this;
        }

        /** How many steps can run at once. The default is one for each core, from 2 to 16. */
        public Builder streams(int count) {
            streams = (int) Sizes.positive("streams", count);
            return this;
        }

        /** Makes the context, which the caller closes. It blocks while the GPU starts. */
        public GpuContext build() {
            return build(UnaryOperator.identity());
        }

        GpuContext build(UnaryOperator<Backend> decorator) {
            if (!ByteBuffer.class.getModule().isOpen("java.nio", BufferAllocator.class.getModule())) {
                throw new MissingJvmOptionException("Arrow needs the JVM option --add-opens=java.base/java.nio="
                        + requireNonNullElse(BufferAllocator.class.getModule().getName(), "ALL-UNNAMED") + ".");
            }
            long quarter = Settings.physicalMemory() / 4;
            Settings settings = new Settings(deviceMemory, hostMemory.orElse(quarter), diskLimit, spillFolder, streams);
            String reason = "the CPU backend was asked for";
            boolean gpu = false;
            if (backend != BackendKind.CPU) {
                try {
                    CudaDriver.Device device = CudfLoader.load();
                    reason = device.name() + ", with a driver for CUDA " + device.cudaVersion();
                    gpu = true;
                } catch (GpuException e) {
                    reason = String.valueOf(e.getMessage());
                    if (backend == BackendKind.GPU) {
                        throw new GpuUnavailableException("The GPU backend was asked for, but " + reason + ".", e);
                    }
                }
            }
            Backend chosen = gpu
                    ? new CudfBackend(deviceMemory, settings.pinnedBytes())
                    : new CpuBackend(deviceMemory.orElse(Settings.defaultCpuBudget()));
            if (backend == BackendKind.AUTO) {
                LOG.info("Using the {} backend: {}.", gpu ? "GPU" : "CPU", reason);
            }
            return new GpuContext(new Engine(decorator.apply(chosen), settings), reason);
        }
    }

    @Override
    public String toString() {
        return "GpuContext[" + backend() + ": " + backendReason() + "]";
    }
}
