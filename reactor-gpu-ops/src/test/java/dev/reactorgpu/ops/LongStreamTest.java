package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Rig;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/**
 * Ten million events in tiny tables, in a JVM with 128 MiB of heap. It prints its figures for each tenth. {@code -Devents}, {@code
 * -DtableRows} and {@code -Dbackend} vary the run.
 */
@Tag("long")
class LongStreamTest {
    private static final int EVENTS = Integer.getInteger("events", 10_000_000);
    private static final String BACKEND = System.getProperty("backend", "CPU");
    private static final int TABLE_ROWS = Integer.getInteger("tableRows", 10);
    private static final int EVENTS_IN_COMMIT = 10_000;
    private static final int KEYS = 10;

    /** A few bytes for each table, or two kilobytes for each commit. */
    private static final long HEAP_SLACK = 2 << 20;

    private static final long DESCRIPTOR_SLACK = 4;

    enum Pipeline {
        EVENTS,
        WINDOWS
    }

    record Event(long id, Instant at, int key) {}

    record Tenth(long heapBytes, long descriptors) {}

    @ParameterizedTest
    @EnumSource
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void heapAndDescriptorsStayFlat(Pipeline pipeline, @TempDir Path folder) throws Exception {
        Path report = folder.resolve("report");
        ProcessBuilder jvm =
                Jvm.command(Run.class, pipeline.name(), folder.resolve("out").toString(), report.toString());
        jvm.command().removeIf(option -> option.startsWith("-XX:TieredStopAtLevel"));
        jvm.command()
                .addAll(
                        1,
                        List.of("-Xmx128m", "-Devents=" + EVENTS, "-DtableRows=" + TABLE_ROWS, "-Dbackend=" + BACKEND));
        Jvm.assertSucceeds(jvm, Duration.ofMinutes(14));
        System.out.println(Files.readString(report));
    }

    static final class Run {
        private final List<Tenth> tenths = new ArrayList<>();
        private final List<Long> commitNanos = new ArrayList<>();
        private final StringBuilder report = new StringBuilder();
        private long tenthBegan = System.nanoTime();
        private volatile long lastTableCame;

        public static void main(String[] arguments) throws Exception {
            Pipeline pipeline = Pipeline.valueOf(arguments[0]);
            Run run = new Run();
            try (Rig rig = Rig.open(BackendKind.valueOf(BACKEND))) {
                run.write(rig.gpu, pipeline, ParquetSink.to(arguments[1]));
                Frame landed = Frame.scan(ParquetSource.of(arguments[1]));
                assertThat(rig.rows(landed.aggregate(
                                        (pipeline == Pipeline.EVENTS ? count() : sum("events")).as("events"),
                                        sum("id").as("ids"))
                                .toFlux(rig.gpu)))
                        .containsExactly(List.of(
                                (long) EVENTS, LongStream.range(0, EVENTS).sum()));
            }
            Files.writeString(Path.of(arguments[2]), run.report);
            Tenth first = run.tenths.get(0);
            assertThat(run.tenths)
                    .as(run.report.toString())
                    .hasSize(10)
                    .allMatch(tenth -> tenth.heapBytes() <= first.heapBytes() + HEAP_SLACK)
                    .allMatch(tenth -> tenth.descriptors() <= first.descriptors() + DESCRIPTOR_SLACK);
        }

        /** An event comes each millisecond, so a window of a second has a thousand, and a row for each key. */
        private void write(GpuContext gpu, Pipeline pipeline, ParquetSink sink) {
            report.append(String.format(
                    Locale.ROOT,
                    "%s: %,d events in tables of %d rows, on the %s%ntenth  seconds  heap MiB  descriptors  commits  median ms  worst ms%n",
                    pipeline,
                    EVENTS,
                    TABLE_ROWS,
                    gpu.backend()));
            Flux<GpuTable> tables = Flux.range(0, EVENTS)
                    .map(id -> new Event(id, Instant.ofEpochMilli(id), id % KEYS))
                    .transform(MicroBatches.of(gpu, Event.class)
                            .maxRows(TABLE_ROWS)
                            .offsets(event -> 0, Event::id, StreamPosition.start()));
            long rowsInCommit = EVENTS_IN_COMMIT;
            if (pipeline == Pipeline.WINDOWS) {
                tables = Frame.from(tables)
                        .groupBy("key")
                        .window(TimeWindow.tumbling(Duration.ofSeconds(1)), EventTime.of("at"))
                        .aggregate(count().as("events"), sum("id").as("id"))
                        .toFlux(gpu);
                rowsInCommit = EVENTS_IN_COMMIT / 1000 * KEYS;
            }
            CommitTrigger trigger = CommitTrigger.every(Duration.ofHours(1)).orRows(rowsInCommit);
            sink.writeRolling(tables.doOnNext(table -> lastTableCame = System.nanoTime()), trigger)
                    .doOnNext(this::committed)
                    .blockLast();
        }

        /** The sink asks for no table while it commits, so the time since the last one is that of encoding, writing and committing. */
        private void committed(WriteResult result) {
            long now = System.nanoTime();
            commitNanos.add(now - lastTableCame);
            long landed = result.position().orElseThrow().offset(0).orElse(-1) + 1;
            if (landed * 10 / EVENTS == tenths.size()) {
                return;
            }
            Tenth tenth = new Tenth(
                    liveHeapBytes(),
                    ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                            .getOpenFileDescriptorCount());
            tenths.add(tenth);
            commitNanos.sort(null);
            report.append(String.format(
                    Locale.ROOT,
                    "%5d %8.1f %9.1f %12d %8d %10.1f %9.1f%n",
                    tenths.size(),
                    (now - tenthBegan) / 1e9,
                    tenth.heapBytes() / 1048576.0,
                    tenth.descriptors(),
                    commitNanos.size(),
                    commitNanos.get(commitNanos.size() / 2) / 1e6,
                    commitNanos.get(commitNanos.size() - 1) / 1e6));
            commitNanos.clear();
            tenthBegan = System.nanoTime();
        }

        /** What a full collection leaves, without what other threads have allocated since. */
        private static long liveHeapBytes() {
            System.gc();
            return ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
        }
    }
}
