package dev.reactorgpu.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.cudf.CudfLoader;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.Position;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** A context for one test. Closing it fails the test if anything is left in any tier or was leaked. */
public final class Rig implements AutoCloseable {
    public final GpuContext gpu;
    public final BufferAllocator allocator = new RootAllocator();

    private final Scope abandoned = new Scope();

    private Rig(GpuContext gpu) {
        this.gpu = gpu;
    }

    public static Rig open(BackendKind kind) {
        return open(kind, builder -> builder);
    }

    public static Rig open(BackendKind kind, UnaryOperator<GpuContext.Builder> settings) {
        return open(kind, settings, backend -> backend);
    }

    public static Rig open(
            BackendKind kind, UnaryOperator<GpuContext.Builder> settings, UnaryOperator<Backend> decorator) {
        if (kind == BackendKind.GPU) {
            assumeGpu();
        }
        GpuContext.Builder builder =
                GpuContext.builder().backend(kind).streams(4).deviceMemory(2L << 30);
        return new Rig(Internals.build(settings.apply(builder), decorator));
    }

    public static void assumeGpu() {
        assumeTrue(Files.exists(Path.of("/dev/nvidiactl")), "There is no GPU");
        CudfLoader.load();
    }

    public GpuTable table(Schema schema, List<List<Object>> rows) {
        try (VectorSchemaRoot root = Values.toArrow(schema, rows, allocator)) {
            return gpu.fromArrow(root);
        }
    }

    /** Cuts the rows into tables, which are made on demand. */
    public Flux<GpuTable> tables(Schema schema, List<List<Object>> rows, int rowsInTable) {
        return Flux.range(0, Math.max(1, (rows.size() + rowsInTable - 1) / rowsInTable))
                .map(i -> table(schema, rows.subList(i * rowsInTable, Math.min(rows.size(), (i + 1) * rowsInTable))));
    }

    /** Reads and closes the table. */
    public List<List<Object>> rows(GpuTable table) {
        try (table;
                VectorSchemaRoot root = table.toArrow(allocator)) {
            return Values.fromArrow(root);
        }
    }

    public List<List<Object>> rows(Flux<GpuTable> tables) {
        return tables.as(GpuFlux.use(flux -> flux.concatMapIterable(this::rows)))
                .collectList()
                .block();
    }

    /** The TCK leaves some subscriptions running. This puts their stages where they can be stopped at the end. */
    public Flux<GpuTable> stoppable(Flux<GpuTable> tables) {
        return tables.contextWrite(Position.terminal(abandoned)::putInto);
    }

    public void closeOnceAbandonedStagesAreStopped() {
        abandoned.end().join();
        close();
    }

    public static void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left to wait until " + what)
                    .isPositive();
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }

    /** Waits for what a cancel leaves running, and then checks every tier. */
    public void assertNothingIsHeld() {
        Engine engine = Internals.engine(gpu);
        await(
                "every table and stage has ended",
                () -> engine.isIdle() && gpu.stats().deviceBytes() == 0);
        await("no pipeline is listed", () -> engine.monitor().running().isEmpty());
        GpuStats stats = gpu.stats();
        assertThat(stats.openTables()).as("open tables").isZero();
        assertThat(stats.hostBytes()).as("host bytes").isZero();
        assertThat(stats.diskBytes()).as("disk bytes").isZero();
        assertThat(engine.backend().allocatedBytes())
                .as("allocated device bytes")
                .isZero();
        assertThat(engine.readBudget().used() + engine.writeBudget().used())
                .as("claimed buffers")
                .isZero();
        assertThat(stats.leakedHandles()).as("leaked handles").isZero();
    }

    @Override
    public void close() {
        try (gpu;
                allocator) {
            assertNothingIsHeld();
        }
    }
}
