package dev.reactorgpu.jmh.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.job.cudf.CudfLoop;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Makes the contenders for one workload. {@code context} opens the context on first use. */
record Contenders(
        Workload workload,
        Path input,
        Path output,
        Compression compression,
        Supplier<GpuContext> context,
        List<String> launcher,
        List<String> commandOptions) {
    static final String FILE_COPY = "file-copy";
    static final String OURS = "reactor-gpu";
    static final String ICEBERG = "reactor-gpu-iceberg";
    static final String CLUSTER = "reactor-gpu-cluster";

    Contender named(String name) {
        Runnable check = () -> workload.check(input, output);
        return switch (name) {
            case FILE_COPY -> Contender.of(name, true, () -> Folders.copy(input, output), this::compareFiles);
            case OURS -> Contender.of(name, true, () -> write(tables -> tables, Workload.KEY), check);
            case ICEBERG -> Contender.of(name, true, this::writeTable, check);
            case CLUSTER -> cluster();
            case "reactor-gpu-cold" -> Contender.of(name, true, this::runCommand, check);
            case "jcudf-tuned", "jcudf-defaults" ->
                Contender.of(
                        name,
                        false,
                        () -> CudfLoop.run(
                                context.get(),
                                Folders.parquetFiles(input),
                                output,
                                name.endsWith("tuned"),
                                peerCodec()),
                        check);
            case "duckdb" -> Contender.of(name, false, this::duckDb, check);
            case "pyarrow" ->
                new Contender(
                        name,
                        false,
                        () -> OptionalDouble.of(Pyarrow.run(
                                (workload.compresses() ? "write-" : "write-plain-") + lowerCase(peerCodec()),
                                input,
                                output)),
                        check);
            default -> throw new IllegalArgumentException("There is no contender " + name + ".");
        };
    }

    /** The peers cannot choose for each column, so they get the codec that suits the workload. */
    private Compression peerCodec() {
        if (compression != Compression.AUTO) {
            return compression;
        }
        return workload.compresses() ? Compression.SNAPPY : Compression.NONE;
    }

    private static String lowerCase(Compression codec) {
        return codec.name().toLowerCase(Locale.ROOT);
    }

    private void compareFiles() {
        Parallel.forEach(Folders.parquetFiles(input), Threads.cores(), file -> {
            try {
                if (Files.mismatch(file, output.resolve(input.relativize(file))) >= 0) {
                    throw new IllegalStateException("the copy of " + file + " differs");
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void write(TableOperator transform, String key) {
        ParquetSink sink =
                ParquetSink.to(output).partitionBy(key).compression(workload.compresses() ? peerCodec() : compression);
        ParquetSource.of(input)
                .read(context.get())
                .transform(transform)
                .as(sink::write)
                .block();
    }

    /** The time includes making the catalog and the table. */
    private void writeTable() {
        try (JdbcCatalog catalog = SqliteCatalog.in(output)) {
            IcebergSink sink = IcebergSink.to(catalog, TableIdentifier.of("db", "vectors"))
                    .partitionBy(Workload.KEY)
                    .compression(workload.compresses() ? peerCodec() : compression);
            ParquetSource.of(input).read(context.get()).as(sink::write).block();
        }
    }

    private Contender cluster() {
        if (!(workload instanceof VectorWorkload vectors)) {
            throw new IllegalArgumentException(CLUSTER + " needs vectors.");
        }
        Centroids centroids = Centroids.of(vectors.centroids());
        return Contender.of(
                CLUSTER,
                true,
                () -> write(Vectors.nearestCentroid(VectorWorkload.VECTOR, centroids), Vectors.CENTROID),
                () -> vectors.checkClustered(input, output));
    }

    /** The command line from this class path, with the JVM options of the launcher but without its stored classes. */
    static List<String> plainJvm() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                dev.reactorgpu.cli.Main.class.getName());
    }

    private void runCommand() {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(
                "copy",
                input.toString(),
                output.toString(),
                "--partition-by",
                Workload.KEY,
                "--compression",
                lowerCase(compression)));
        command.addAll(commandOptions);
        execute(command, InputStream.nullInputStream());
    }

    /** It may reorder rows, and keeps a file open for every key. */
    private void duckDb() {
        Sql.run(
                "SET preserve_insertion_order = false",
                "SET partitioned_write_max_open_files = 100000",
                "COPY (FROM " + Sql.files(input) + ") TO " + Sql.literal(output)
                        + " (FORMAT parquet, PARTITION_BY (key), COMPRESSION "
                        + (peerCodec() == Compression.NONE ? "uncompressed" : lowerCase(peerCodec())) + ")");
    }

    /** Returns the standard output. */
    static String execute(List<String> command, InputStream input) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (OutputStream pipe = process.getOutputStream()) {
                input.transferTo(pipe);
            }
            String out = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(command.get(0) + " failed: " + out);
            }
            return out;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
