package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class MemoryTest {
    private static final long MIB = 1 << 20;
    private static final int ROWS = 16_384;

    @TempDir
    Path folder;

    private static Flux<GpuTable> holdAll(Flux<GpuTable> tables) {
        return tables.collectList().flatMapIterable(all -> all).transform(GpuFlux.map(() -> Numbers.IDENTITY));
    }

    @OnBothBackends
    void heldTablesSpillToHostAndDiskAndComeBack(BackendKind kind) {
        try (Rig rig = Rig.open(
                kind, builder -> builder.deviceMemory(MIB).hostMemory(2 * MIB).spillFolder(folder))) {
            assertThat(Numbers.read(rig, holdAll(Numbers.tables(rig, 40, ROWS))))
                    .isEqualTo(Numbers.upTo(40L * ROWS));
            GpuStats stats = rig.gpu.stats();
            assertThat(stats.spilledBytes()).isGreaterThan(3 * MIB);
            assertThat(stats.spilledToDiskBytes()).isGreaterThan(2 * MIB);
            assertThat(stats.peakDeviceBytes()).isBetween(MIB / 2, MIB);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @OnBothBackends
    void aFullSpillFolderIsAClearError(BackendKind kind) {
        try (Rig rig = Rig.open(
                kind,
                builder ->
                        builder.deviceMemory(MIB).hostMemory(MIB).diskLimit(MIB).spillFolder(folder))) {
            assertThatThrownBy(() -> rig.rows(holdAll(Numbers.tables(rig, 40, ROWS))))
                    .isInstanceOf(SpillException.class)
                    .hasMessageContainingAll(folder.toString(), "diskLimit");
        }
    }

    @OnBothBackends
    void undeclaredScratchPushesIdleTablesOut(BackendKind kind) {
        ArrowFunction greedy = (input, step) -> {
            assertThat(step.scratch(MIB / 2)).isNotZero();
            return input;
        };
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(MIB).streams(1))) {
            Flux<GpuTable> tables = Numbers.tables(rig, 6, ROWS).collectList().flatMapIterable(all -> all);
            assertThat(Numbers.read(rig, tables.transform(GpuFlux.map(() -> greedy))))
                    .isEqualTo(Numbers.upTo(6L * ROWS));
            assertThat(rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    @OnBothBackends
    void declaredScratchLimitsHowManyStepsRun(BackendKind kind) {
        AtomicInteger running = new AtomicInteger();
        ArrowFunction lonely = (input, step) -> {
            assertThat(running.incrementAndGet()).isOne();
            assertThat(step.scratch(600_000)).isNotZero();
            running.decrementAndGet();
            return input;
        };
        MapOptions options = MapOptions.defaults().scratch((bytes, rows) -> 600_000);
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(MIB))) {
            assertThat(Numbers.read(rig, Numbers.tables(rig, 200, 1).transform(GpuFlux.map(() -> lonely, options))))
                    .isEqualTo(Numbers.upTo(200));
            assertThat(rig.gpu.stats().retries()).isZero();
        }
    }

    @OnBothBackends
    void aStepTooLargeForTheBudgetIsSplitOnlyIfItMayBeRetried(BackendKind kind) {
        AtomicInteger calls = new AtomicInteger();
        ArrowFunction huge = (input, step) -> {
            calls.incrementAndGet();
            assertThat(step.scratch(200L * input.getRowCount())).isNotZero();
            return input;
        };
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(MIB))) {
            MapOptions once = MapOptions.defaults().named("huge");
            assertThatThrownBy(() -> rig.rows(Numbers.tables(rig, 1, ROWS).transform(GpuFlux.map(() -> huge, once))))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll("huge", "1.0 MiB", "128.0 KiB from numbers");
            assertThat(calls).hasValue(1);

            Flux<GpuTable> retried = Numbers.tables(rig, 3, ROWS).transform(GpuFlux.map(() -> huge, once.retryable()));
            assertThat(Numbers.read(rig, retried)).isEqualTo(Numbers.upTo(3L * ROWS));
            assertThat(rig.gpu.stats().retries()).isPositive();
        }
    }

    @OnBothBackends
    void aStalledPipelineDoesNotStarveAnother(BackendKind kind) {
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(MIB))) {
            List<GpuTable> stalled = Numbers.tables(rig, 7, ROWS).collectList().block();
            assertThat(Numbers.read(rig, Numbers.tables(rig, 20, ROWS))).isEqualTo(Numbers.upTo(20L * ROWS));
            assertThat(Numbers.read(rig, Flux.fromIterable(stalled))).isEqualTo(Numbers.upTo(7L * ROWS));
        }
    }
}
