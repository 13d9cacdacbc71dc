package dev.reactorgpu.jmh.storage;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.suite.ContextCommand;
import dev.reactorgpu.jmh.suite.Timings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times scans of a bucket on loopback, in turns without and with a delay before each response. */
@Command(name = "object-storage", description = "Measures what the latency of object storage adds to a scan.")
public final class ObjectStorageCommand extends ContextCommand {
    private static final double MOST_SLOWDOWN = 1.5;
    private static final String ROWS = """
            SELECT range AS id, hash(range) % 1000000 AS user_id, (hash(range, 1) % 200)::INTEGER AS region,
              'https://example.com/' || md5(range::VARCHAR) AS url, hash(range, 2) / 1e19 AS score,
              TIMESTAMP '2026-01-01' + to_seconds(range) AS time, range % 3 = 0 AS mobile,
              CASE WHEN range % 4 > 0 THEN 'title ' || hash(range, 3) % 50000 END AS title,
              (hash(range, 4) % 100000)::INTEGER AS millis, hash(range, 5) AS session""";

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "In each of the two datasets, which the heap holds (default: 8000000).")
    private int rows = 8_000_000;

    @Option(names = "--small-files", paramLabel = "N", description = "Files of the first dataset (default: 1000).")
    private int smallFiles = 1000;

    @Option(names = "--large-files", paramLabel = "N", description = "Files of the second dataset (default: 4).")
    private int largeFiles = 4;

    @Option(names = "--delay", paramLabel = "MS", description = "Added to each request (default: 30).")
    private int delayMillis = 30;

    @Option(names = "--runs", paramLabel = "N", description = "Of each scan, after a warm-up (default: 5).")
    private int runs = 5;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Needs one file's size (default: /dev/shm).")
    private @Nullable Path scratch;

    public static void main(String[] arguments) {
        new ObjectStorageCommand().runAndExit(arguments);
    }

    @Override
    public Integer call() throws IOException, SQLException {
        CommandLine command = checkedCommandLine();
        PrintWriter out = command.getOut();
        try (GpuContext gpu = openContext()) {
            out.printf(
                    Locale.ROOT,
                    "%s backend (%s), %d cores. %,d rows, and %d ms for each request. Medians of %d runs.%n",
                    gpu.backend(),
                    gpu.backendReason(),
                    Runtime.getRuntime().availableProcessors(),
                    rows,
                    delayMillis,
                    runs);
            out.printf(
                    "%6s %8s %9s %10s %9s %10s %6s%n",
                    "files", "columns", "requests", "sent", "direct s", "delayed s", "ratio");
            double worst = Math.max(measure(gpu, smallFiles, out), measure(gpu, largeFiles, out));
            out.printf(
                    Locale.ROOT,
                    "The aim, at most %.1f times as long, is %s.%n",
                    MOST_SLOWDOWN,
                    worst <= MOST_SLOWDOWN ? "met" : "missed");
            return 0;
        }
    }

    /** Returns the larger of the two ratios. */
    private double measure(GpuContext gpu, int files, PrintWriter out) throws IOException, SQLException {
        try (LoopbackS3 s3 = new LoopbackS3()) {
            fill(s3, files);
            ParquetSource all =
                    ParquetSource.of("s3://" + LoopbackS3.BUCKET + "/clicks").s3(s3.options());
            return Math.max(
                    compare(gpu, s3, all, "%6d %8s".formatted(files, "all 10"), out),
                    compare(gpu, s3, all.select("user_id", "score", "title"), "%6d %8s".formatted(files, "3"), out));
        }
    }

    private void fill(LoopbackS3 s3, int files) throws IOException, SQLException {
        Path folder = Folders.newScratch(scratch);
        Path file = folder.resolve("part.parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            for (long i = 0; i < files; i++) {
                statement.execute("COPY (%s FROM range(%d, %d)) TO %s (FORMAT parquet, COMPRESSION zstd)"
                        .formatted(ROWS, i * rows / files, (i + 1) * rows / files, Sql.literal(file)));
                s3.put("clicks/part-%05d.parquet".formatted(i), Files.readAllBytes(file));
            }
        } finally {
            Folders.delete(folder);
        }
    }

    private double compare(GpuContext gpu, LoopbackS3 s3, ParquetSource source, String label, PrintWriter out) {
        long requests = s3.requests();
        long bytes = s3.sentBytes();
        var unusedWarmUp = seconds(gpu, s3, source, delayMillis);
        requests = s3.requests() - requests;
        bytes = s3.sentBytes() - bytes;
        double[] direct = new double[runs];
        double[] delayed = new double[runs];
        for (int run = 0; run < runs; run++) {
            direct[run] = seconds(gpu, s3, source, 0);
            delayed[run] = seconds(gpu, s3, source, delayMillis);
        }
        double ratio = Timings.median(delayed) / Timings.median(direct);
        out.printf(
                Locale.ROOT,
                "%s %9d %10s %9.2f %10.2f %6.2f%n",
                label,
                requests,
                Sizes.format(bytes),
                Timings.median(direct),
                Timings.median(delayed),
                ratio);
        return ratio;
    }

    private double seconds(GpuContext gpu, LoopbackS3 s3, ParquetSource source, int millis) {
        s3.delayBy(Duration.ofMillis(millis));
        long start = System.nanoTime();
        long found = requireNonNull(source.read(gpu)
                .reduce(0L, (Long sum, GpuTable table) -> {
                    try (table) {
                        return sum + table.rowCount();
                    }
                })
                .block());
        if (found != rows) {
            throw new IllegalStateException("The scan gave " + found + " rows of " + rows);
        }
        return Timings.secondsSince(start);
    }
}
