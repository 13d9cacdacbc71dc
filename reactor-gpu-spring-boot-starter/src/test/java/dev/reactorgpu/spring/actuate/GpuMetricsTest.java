package dev.reactorgpu.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.micrometer.GpuMetrics;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void metersFollowTheWork(@TempDir Path folder) {
        try (Rig rig = Rig.open(
                BackendKind.CPU, builder -> builder.deviceMemory(1 << 20).hostMemory(1 << 20))) {
            new GpuMetrics(rig.gpu).bindTo(registry);
            WriteResult written =
                    ParquetSink.to(folder).write(Numbers.tables(rig, 3, 1000)).block();
            assertThat(value("rows", "direction", "written")).isEqualTo(3000);
            assertThat(value("io", "direction", "written")).isEqualTo((double) written.byteSize());
            assertThat(value("rows", "direction", "read")).isZero();
            ParquetSource.of(folder).read(rig.gpu).as(GpuFlux.rows()).blockLast();
            assertThat(value("rows", "direction", "read")).isEqualTo(3000);

            Numbers.tables(rig, 100, 4000)
                    .as(GpuFlux.use(tables -> tables.collectList().doOnNext(held -> {
                        assertThat(value("tables.open")).isEqualTo(100);
                        assertThat(value("memory.used", "tier", "device")).isBetween(1.0, value("memory.budget"));
                        assertThat(value("memory.used", "tier", "host")).isBetween(1.0, (double) (1 << 20));
                        assertThat(value("memory.used", "tier", "disk")).isGreaterThan(1 << 20);
                        assertThat(value("spilled", "from", "device"))
                                .isPositive()
                                .isEqualTo((double) rig.gpu.stats().spilledBytes());
                        assertThat(value("spilled", "from", "host"))
                                .isGreaterThanOrEqualTo(value("memory.used", "tier", "disk"));
                    })))
                    .single()
                    .block();
            rig.assertNothingIsHeld();
            assertThat(value("memory.used", "tier", "disk")).isZero();
        }
    }

    @Test
    void theOperatorsOfAQueryAreTaggedByTheirKind(@TempDir Path folder) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            new GpuMetrics(rig.gpu).bindTo(registry);
            ParquetSink.to(folder).write(Numbers.tables(rig, 3, 1000)).block();
            rig.rows(Frame.scan(ParquetSource.of(folder))
                    .filter(Expr.col("n").mod(7).eq(3))
                    .aggregate(Aggregate.count())
                    .toFlux(rig.gpu));
            assertThat(registry.get("reactor.gpu.operator").timers())
                    .extracting(timer -> timer.getId().getTag("operator"))
                    .contains("numbers", "write", "read", "aggregate")
                    .allMatch(tag -> tag.matches("[a-z]+"));
        }
    }

    @Test
    void theMetersOfACacheComeAndGoWithIt() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Frame numbers = Frame.from(Numbers.tables(rig, 3, 1000));
            FrameCache early = numbers.cache(rig.gpu, "a");
            new GpuMetrics(rig.gpu).bindTo(registry);
            assertThat(value("cache.rows", "cache", "a")).isZero();
            assertThat(value("cache.age", "cache", "a")).isNaN();
            early.refresh().block();
            early.refresh().block();
            assertThat(value("cache.rows", "cache", "a")).isEqualTo(3000);
            assertThat(value("cache.plain", "cache", "a")).isEqualTo(3000 * Long.BYTES);
            assertThat(value("cache.stored", "cache", "a")).isEqualTo(3000 * Short.BYTES);
            assertThat(value("cache.device", "cache", "a")).isEqualTo(3000 * Short.BYTES);
            assertThat(value("cache.loads", "cache", "a")).isEqualTo(2);
            assertThat(value("cache.age", "cache", "a")).isNotNaN();

            early.close();
            assertThat(registry.getMeters()).noneMatch(meter -> meter.getId().getTag("cache") != null);
            numbers.limit(5).cache(rig.gpu, "a").refresh().block();
            assertThat(value("cache.rows", "cache", "a")).isEqualTo(5);
            rig.gpu.close();
            assertThat(registry.getMeters()).noneMatch(meter -> meter.getId().getTag("cache") != null);
        }
    }

    @Test
    void aFileCountsAsOpenWhileItIsRead(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("file");
        Files.writeString(file, "x");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            new GpuMetrics(rig.gpu).bindTo(registry);
            List<Double> during = new ArrayList<>();
            // The storage looks at its ranges while it has the file open.
            List<Storage.Range> ranges = new AbstractList<>() {
                @Override
                public Storage.Range get(int index) {
                    during.add(value("files.open"));
                    return new Storage.Range(0, ByteBuffer.allocate(1));
                }

                @Override
                public int size() {
                    return 1;
                }
            };
            Storage storage = new LocalStorage();
            storage.read(storage.find(file.toString()), ranges);
            assertThat(during).containsOnly(1.0);
            assertThat(value("files.open")).isZero();
        }
    }

    private double value(String name, String... tags) {
        return registry.get("reactor.gpu." + name)
                .tags(tags)
                .meter()
                .measure()
                .iterator()
                .next()
                .getValue();
    }
}
