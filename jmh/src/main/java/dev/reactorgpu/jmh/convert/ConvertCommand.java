package dev.reactorgpu.jmh.convert;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.cli.ContextOptions;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.jmh.job.FolderOptions;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.suite.OptionChecks;
import dev.reactorgpu.jmh.suite.Timings;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Each run lists the files and ends when all output is written. Ours also infer the types. Generating the input needs pyarrow. */
@Command(
        name = "convert",
        sortOptions = false,
        description =
                "Times the conversion of a click log from text to Parquet against DuckDB, and checks both outputs.")
public final class ConvertCommand implements Callable<Integer> {
    @Option(names = "--gigabytes", paramLabel = "N", description = "Of text in each format (default: 10).")
    private double gigabytes = 10;

    @Option(names = "--formats", split = ",", paramLabel = "NAME", description = "csv, jsonl, or by default both.")
    private List<TextFormat> formats = List.of(TextFormat.values());

    @Option(names = "--files", paramLabel = "N", description = "Cuts the text into about so many (default: 1).")
    private int files = 1;

    @Option(names = "--compression", paramLabel = "CODEC", description = "For both engines (default: snappy).")
    private Compression compression = Compression.SNAPPY;

    @Option(names = "--keep-order", description = "Makes both engines keep the order of the rows.")
    private boolean keepOrder;

    @Option(names = "--runs", paramLabel = "N", description = "Reports their median, after one warm-up (default: 3).")
    private int runs = 3;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    @Mixin
    private FolderOptions folders = new FolderOptions();

    @Mixin
    private ContextOptions context = new ContextOptions();

    @Spec
    private @Nullable CommandSpec spec;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new ConvertCommand()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() throws IOException {
        CommandLine command = requireNonNull(spec).commandLine();
        OptionChecks.requirePositiveIntegers(command);
        OptionChecks.require(command, gigabytes > 0, "--gigabytes must be positive.");
        try (GpuContext gpu = context.open()) {
            out().println("Backend: " + gpu.backend() + " (" + gpu.backendReason() + "). DuckDB: "
                    + Sql.run("SELECT version() || ' on ' || current_setting('threads') || ' threads'")
                            .get(0)
                            .get(0));
            for (TextFormat format : formats) {
                Path scratch = folders.newScratch();
                try {
                    ClickText input = ClickText.in(folders.inputs(scratch), format, (long) (gigabytes * 1e9), files);
                    compare(input, scratch.resolve("out"), gpu);
                } finally {
                    Folders.delete(scratch);
                }
            }
            out().println("Decoded columns: " + gpu.stats().decodedColumns());
        }
        return 0;
    }

    private void compare(ClickText input, Path output, GpuContext gpu) throws IOException {
        out().printf(
                        Locale.ROOT,
                        "%s: %.2f GB in %d files, to Parquet with %s%n",
                        input.format(),
                        gigabytes(input),
                        input.files().size(),
                        compression);
        String expected = checksum(input.original());
        String table = input.table();
        double theirs = measure("DuckDB", input, output, expected, () -> convertInDuckDb(table, output));
        FileSource source = input.format().source(input.folder());
        ParquetSink sink = ParquetSink.to(output).compression(compression);
        double ours = measure(
                "reactor-gpu",
                input,
                output,
                expected,
                () -> sink.write((keepOrder ? source : source.unordered()).read(gpu))
                        .block());
        out().printf(
                        Locale.ROOT,
                        "  %.2f times as fast as DuckDB, and both have the click log's rows%n",
                        theirs / ours);
    }

    /** DuckDB is fastest with a file for each thread and with Zstd at level 1, which is also ours. */
    private void convertInDuckDb(String table, Path output) {
        String codec = switch (compression) {
            case NONE -> "uncompressed";
            case AUTO, SNAPPY -> "snappy";
            case ZSTD -> "zstd, COMPRESSION_LEVEL 1";
        };
        Sql.run(
                "SET preserve_insertion_order = " + keepOrder,
                "COPY (FROM " + table + ") TO "
                        + Sql.literal(keepOrder ? output.resolve("clicks.parquet") : output)
                        + " (FORMAT parquet, COMPRESSION " + codec
                        + (keepOrder ? "" : ", PER_THREAD_OUTPUT") + ")");
    }

    private double measure(String engine, ClickText input, Path output, String expected, Runnable conversion)
            throws IOException {
        double[] seconds = new double[1 + runs];
        for (int run = 0; run < seconds.length; run++) {
            Folders.delete(output);
            Files.createDirectory(output);
            long start = System.nanoTime();
            conversion.run();
            seconds[run] = Timings.secondsSince(start);
        }
        String actual = checksum(output);
        if (!actual.equals(expected)) {
            throw new IllegalStateException(engine + " wrote rows and checksum " + actual + " instead of " + expected);
        }
        double median = Timings.median(Arrays.copyOfRange(seconds, 1, seconds.length));
        out().printf(
                        Locale.ROOT,
                        "  %-12s %7.2f s %6.2f GB/s   warm-up %.2f s, wrote %s%n",
                        engine,
                        median,
                        gigabytes(input) / median,
                        seconds[0],
                        Sizes.format(Folders.bytes(output)));
        return median;
    }

    /** Values count as their text, because the inferred integers are wider than the original ones. */
    private static String checksum(Path folder) {
        return Sql.run("SELECT count(*), sum(hash(cells)) FROM (SELECT COLUMNS(*)::VARCHAR FROM " + Sql.files(folder)
                        + ") cells")
                .toString();
    }

    private static double gigabytes(ClickText input) {
        return input.files().stream().mapToLong(File::length).sum() / 1e9;
    }

    private PrintWriter out() {
        return requireNonNull(spec).commandLine().getOut();
    }
}
