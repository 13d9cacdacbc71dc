package dev.reactorgpu.jmh.scaling;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Watch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Copies ten times the files and then ten times the keys, with 20 rows for each, and prints what each copy took. */
public final class ScalingCommand {
    private static final int ROWS_EACH = 20;

    private ScalingCommand() {}

    public static void main(String[] arguments) throws IOException {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        Path scratch = Folders.newScratch(arguments.length > 0 ? Path.of(arguments[0]) : null);
        try (GpuContext gpu = GpuContext.create()) {
            System.out.printf("%8s %8s %8s %12s %10s%n", "files", "keys", "seconds", "descriptors", "live heap");
            for (int[] size : new int[][] {{1000, 1}, {10_000, 1}, {1, 3000}, {1, 30_000}}) {
                measure(gpu, scratch, size[0], size[1]);
            }
        } finally {
            Folders.delete(scratch);
        }
    }

    private static void measure(GpuContext gpu, Path scratch, int files, int keys) {
        Path input = scratch.resolve("in");
        Path output = scratch.resolve("out");
        int rows = ROWS_EACH * files * keys;
        ParquetSink.to(input)
                .mode(WriteMode.OVERWRITE)
                .maxFileRows(rows / files)
                .write(Flux.just(table(gpu, rows, keys)))
                .block();
        Mono<WriteResult> copy =
                ParquetSource.of(input).read(gpu).as(ParquetSink.to(output).partitionBy("key")::write);

        // The heap is measured in runs of their own, because the collections take time. They also warm the JVM up.
        LongAccumulator heap = new LongAccumulator(Math::max, 0);
        Disposable collections = Schedulers.single()
                .schedulePeriodically(
                        () -> {
                            System.gc();
                            heap.accumulate(ManagementFactory.getMemoryPoolMXBeans().stream()
                                    .map(MemoryPoolMXBean::getCollectionUsage)
                                    .filter(Objects::nonNull)
                                    .mapToLong(MemoryUsage::getUsed)
                                    .sum());
                        },
                        0,
                        250,
                        TimeUnit.MILLISECONDS);
        for (int run = 0; run < 2; run++) {
            copy.block();
            Folders.delete(output);
        }
        collections.dispose();

        try (Watch watch = new Watch()) {
            long start = System.nanoTime();
            WriteResult result = requireNonNull(copy.block());
            double seconds = (System.nanoTime() - start) / 1e9;
            if (result.rowCount() != rows
                    || result.files().size() != keys
                    || Folders.parquetFiles(input).size() != files) {
                throw new IllegalStateException("The copy is wrong: " + result);
            }
            System.out.printf(
                    Locale.ROOT,
                    "%8d %8d %8.2f %12d %10s%n",
                    files,
                    keys,
                    seconds,
                    watch.mostDescriptors(),
                    Sizes.format(heap.get()));
        }
        Folders.delete(output);
    }

    private static GpuTable table(GpuContext gpu, int rows, int keys) {
        try (BufferAllocator allocator = new RootAllocator();
                IntVector numbers = new IntVector("n", allocator);
                IntVector key = new IntVector("key", allocator)) {
            for (int row = 0; row < rows; row++) {
                numbers.setSafe(row, row);
                key.setSafe(row, row % keys);
            }
            numbers.setValueCount(rows);
            key.setValueCount(rows);
            return gpu.fromArrow(VectorSchemaRoot.of(numbers, key));
        }
    }
}
