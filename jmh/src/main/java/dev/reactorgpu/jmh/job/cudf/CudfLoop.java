package dev.reactorgpu.jmh.job.cudf;

import ai.rapids.cudf.ColumnWriterOptions;
import ai.rapids.cudf.CompressionType;
import ai.rapids.cudf.ContigSplitGroupByResult;
import ai.rapids.cudf.ContiguousTable;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.ParquetWriterOptions;
import ai.rapids.cudf.Table;
import ai.rapids.cudf.TableWriter;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Four threads that each read whole files, group them by key, and keep a cuDF writer for every key. */
public final class CudfLoop {
    private static final int THREADS = 4;
    private static final int KEY = 2;

    private CudfLoop() {}

    private static ParquetWriterOptions options(boolean tuned) {
        ParquetWriterOptions.Builder options = ParquetWriterOptions.builder()
                .withNullableColumns("id")
                .withListColumn(ColumnWriterOptions.listBuilder("embedding", true)
                        .withNullableColumns("element")
                        .build());
        return tuned
                ? options.withCompressionType(CompressionType.NONE)
                        .withDictionaryPolicy(ParquetWriterOptions.DictionaryPolicy.NEVER)
                        .build()
                : options.build();
    }

    /** The context only provides the device's pool. A tuned loop uses neither dictionary nor codec. */
    public static void run(GpuContext context, List<Path> files, Path output, boolean tuned) {
        if (context.backend() != BackendKind.GPU) {
            throw new IllegalArgumentException("The JCudf loop needs a GPU.");
        }
        Queue<Path> remaining = new ConcurrentLinkedQueue<>(files);
        Parallel.forEach(IntStream.range(0, THREADS).boxed().toList(), THREADS, thread -> {
            try (Owned owned = new Owned()) {
                Map<Integer, TableWriter> writers = new HashMap<>();
                for (Path file = remaining.poll(); file != null; file = remaining.poll()) {
                    writeGroups(
                            file,
                            key -> writers.computeIfAbsent(key, unused -> {
                                File folder = output.resolve("key=" + key).toFile();
                                if (!folder.mkdirs() && !folder.isDirectory()) {
                                    throw new IllegalStateException("Cannot create " + folder);
                                }
                                return owned.add(Table.writeParquetChunked(
                                        options(tuned), new File(folder, thread + ".parquet")));
                            }));
                }
            }
        });
    }

    private static void writeGroups(Path file, IntFunction<TableWriter> writerOfKey) {
        try (Table table = Table.readParquet(file.toFile());
                ContigSplitGroupByResult split = table.groupBy(KEY).contiguousSplitGroupsAndGenUniqKeys();
                HostColumnVector keys = split.getUniqKeyTable().getColumn(0).copyToHost()) {
            ContiguousTable[] groups = split.getGroups();
            for (int i = 0; i < groups.length; i++) {
                try (Table data = new Table(
                        groups[i].getTable().getColumn(0), groups[i].getTable().getColumn(1))) {
                    writerOfKey.apply(keys.getInt(i)).write(data);
                }
            }
        }
    }

    public static void rewrite(Path from, Path to) {
        try (Table table = Table.readParquet(from.toFile());
                TableWriter writer = Table.writeParquetChunked(options(true), to.toFile())) {
            writer.write(table);
        }
    }

    /** The best of three passes. */
    public static double secondsToRead(List<Path> files) {
        return IntStream.range(0, 3)
                .mapToDouble(pass -> {
                    long start = System.nanoTime();
                    Parallel.forEach(
                            files,
                            THREADS,
                            file -> Table.readParquet(file.toFile()).close());
                    return (System.nanoTime() - start) / 1e9;
                })
                .min()
                .orElseThrow();
    }
}
