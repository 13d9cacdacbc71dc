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
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.Compression;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Four threads that each keep a cuDF writer for every key. A call of a writer costs about a millisecond however few rows
 * it gets, so each thread gathers as many of its files as fit before it groups them.
 */
public final class CudfLoop {
    private static final int THREADS = 4;
    private static final int KEY = 2;
    /** Half of the float32 values that one cuDF column can hold. */
    private static final long LARGEST_SHARE = 4 * Sizes.GIB;
    /** Grouping holds a share, its sorted copy and its groups at once, and the writers need scratch. */
    private static final long COPIES = 4;

    private CudfLoop() {}

    private static ParquetWriterOptions options(boolean tuned, Compression codec) {
        ParquetWriterOptions.Builder options = ParquetWriterOptions.builder()
                .withNullableColumns("id")
                .withListColumn(ColumnWriterOptions.listBuilder("embedding", true)
                        .withNullableColumns("element")
                        .build());
        if (tuned) {
            options.withDictionaryPolicy(ParquetWriterOptions.DictionaryPolicy.NEVER);
        }
        if (tuned || codec != Compression.NONE) {
            options.withCompressionType(CompressionType.valueOf(codec.name()));
        }
        return options.build();
    }

    /** The context only provides the device's pool. A tuned loop uses no dictionary. Given no codec, the other takes cuDF's default. */
    public static void run(GpuContext context, List<Path> files, Path output, boolean tuned, Compression codec) {
        if (context.backend() != BackendKind.GPU) {
            throw new IllegalArgumentException("The JCudf loop needs a GPU.");
        }
        long shareBytes = Math.min(LARGEST_SHARE, context.stats().deviceBudget() / (COPIES * THREADS));
        Parallel.forEach(IntStream.range(0, THREADS).boxed().toList(), THREADS, thread -> {
            Iterator<Path> own = IntStream.iterate(thread, i -> i < files.size(), i -> i + THREADS)
                    .mapToObj(files::get)
                    .iterator();
            try (Owned owned = new Owned()) {
                Map<Integer, TableWriter> writers = new HashMap<>();
                while (own.hasNext()) {
                    writeGroups(
                            readShare(own, shareBytes),
                            key -> writers.computeIfAbsent(key, unused -> {
                                File folder = output.resolve("key=" + key).toFile();
                                if (!folder.mkdirs() && !folder.isDirectory()) {
                                    throw new IllegalStateException("Cannot create " + folder);
                                }
                                return owned.add(Table.writeParquetChunked(
                                        options(tuned, codec), new File(folder, thread + ".parquet")));
                            }));
                }
            }
        });
    }

    /** Makes one table of the next files, and stops after the one that fills the share. */
    private static Table readShare(Iterator<Path> files, long shareBytes) {
        try (Owned owned = new Owned()) {
            List<Table> tables = new ArrayList<>();
            long bytes = 0;
            do {
                tables.add(owned.add(Table.readParquet(files.next().toFile())));
                bytes += tables.get(tables.size() - 1).getDeviceMemorySize();
            } while (files.hasNext() && bytes < shareBytes);
            return tables.size() == 1 ? owned.handOver(tables.get(0)) : Table.concatenate(tables.toArray(Table[]::new));
        }
    }

    /** Takes ownership of the table. */
    private static void writeGroups(Table table, IntFunction<TableWriter> writerOfKey) {
        try (table;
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
                TableWriter writer = Table.writeParquetChunked(options(true, Compression.NONE), to.toFile())) {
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
