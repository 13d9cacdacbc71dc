package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.cli.ByteSize;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.jmh.job.cudf.CudfLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Generates a data set, times each contender on it, checks each output, and prints the table. */
@Command(
        name = "vector-job",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Time a partitioned write against its peers.")
public final class VectorJobCommand implements Callable<Integer> {
    private static final int FILES_READ_BACK = 160;

    @Option(names = "--rows")
    long rows = 8_192_000;

    @Option(names = "--width")
    int width = 384;

    @Option(names = "--keys", description = "Also the number of centroids.")
    int keys = 1000;

    @Option(names = "--float16")
    boolean half;

    @Option(names = "--hot-share", description = "The share of rows on one key.")
    double hotShare;

    @Option(names = "--text-bytes", description = "The mean length of an added column of prose.")
    int textBytes;

    @Option(names = "--lineitem", description = "Scalars and strings with Snappy, instead of vectors.")
    boolean lineitem;

    @Option(names = "--pyarrow-input", description = "Have pyarrow rewrite the input with its defaults.")
    boolean pyarrowInput;

    @Option(names = "--compression", description = "The output's codec, for every contender.")
    Compression compression = Compression.AUTO;

    @Option(names = "--backend")
    BackendKind backend = BackendKind.AUTO;

    @Option(names = "--memory", converter = ByteSize.class)
    @Nullable
    Long memory;

    @Option(names = "--contenders", split = ",", description = "By default, all that this machine can run.")
    @Nullable
    List<String> chosen;

    @Option(names = "--launcher", description = "The reactor-gpu script that reactor-gpu-cold starts.")
    @Nullable
    Path launcher;

    @Option(names = "--warm-ups")
    int warmUps = 2;

    @Option(names = "--runs")
    int runs = 5;

    @Option(names = "--read-back", description = "Also time reading our files against files that cuDF wrote.")
    boolean readBack;

    @Mixin
    FolderOptions folders = new FolderOptions();

    @Option(names = "--chart", description = "Draw the times to this SVG file.")
    @Nullable
    Path chart;

    private @Nullable GpuContext context;

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        System.exit(run(arguments));
    }

    static int run(String... arguments) {
        return new CommandLine(new VectorJobCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments);
    }

    private synchronized GpuContext context() {
        if (context == null) {
            GpuContext.Builder builder = GpuContext.builder().backend(backend);
            context = (memory == null ? builder : builder.deviceMemory(memory)).build();
        }
        return context;
    }

    @Override
    public Integer call() throws IOException, RunnerException {
        Workload workload = lineitem
                ? new TableWorkload(rows, keys)
                : new VectorWorkload(rows, width, keys, half, hotShare, textBytes, pyarrowInput);
        Path scratch = folders.newScratch();
        try (GpuContext gpu = context()) {
            Path input = workload.keptIn(folders.inputs(scratch));
            System.out.printf(
                    Locale.ROOT,
                    "%s: %.2f GB%n%s; %d cores; budget %s%n",
                    workload.describe(),
                    Folders.bytes(input) / 1e9,
                    gpu.backendReason(),
                    Threads.cores(),
                    Sizes.format(gpu.stats().deviceBudget()));
            List<String> options = new ArrayList<>(List.of("--backend", backend.name()));
            options.addAll(memory == null ? List.of() : List.of("--memory", memory.toString()));
            List<String> command = launcher == null ? Contenders.plainJvm() : List.of(launcher.toString());
            return race(new Contenders(
                            workload, input, scratch.resolve("out"), compression, this::context, command, options))
                    ? 0
                    : 1;
        } finally {
            Folders.delete(scratch);
        }
    }

    private List<String> defaultContenders() {
        List<String> names = new ArrayList<>(List.of(Contenders.FILE_COPY, Contenders.OURS, Contenders.ICEBERG));
        names.addAll(lineitem ? List.of() : List.of(Contenders.CLUSTER));
        names.addAll(List.of("reactor-gpu-cold", "duckdb"));
        names.addAll(Pyarrow.isInstalled() ? List.of("pyarrow") : List.of());
        boolean loopFits =
                context().backend() == BackendKind.GPU && !lineitem && !half && textBytes == 0 && memory == null;
        names.addAll(loopFits ? List.of("jcudf-tuned", "jcudf-defaults") : List.of());
        return names;
    }

    private boolean race(Contenders contenders) throws IOException, RunnerException {
        Map<String, Double> seconds = new LinkedHashMap<>();
        boolean allRight = true;
        System.out.printf(
                "%-20s %8s %7s %7s %8s %6s %10s  %s%n",
                "contender", "seconds", "x copy", "x ours", "GB", "files", "row group", "output");
        for (String name : chosen != null ? chosen : defaultContenders()) {
            Contender contender = contenders.named(name);
            Path output = contenders.output();
            Watch watch = new Watch();
            try (watch) {
                seconds.put(name, JobBenchmark.measure(contender, output, warmUps, runs));
            }
            String verdict = "right";
            try {
                contender.check().run();
            } catch (RuntimeException e) {
                verdict = "WRONG: " + e.getMessage();
                allRight = false;
            }
            printRow(name, seconds, output, verdict);
            if (name.equals(Contenders.OURS)) {
                GpuStats stats = context().stats();
                System.out.printf(
                        "  peaks: device %s, host %s, pinned %s, %d descriptors; spilled %s; %d row groups decoded on the host%n",
                        Sizes.format(stats.peakDeviceBytes()),
                        Sizes.format(stats.peakHostBytes()),
                        Sizes.format(stats.pinnedBytes()),
                        watch.mostDescriptors(),
                        Sizes.format(stats.spilledBytes()),
                        stats.hostDecodedRowGroups());
                if (readBack) {
                    printReadBack(output);
                }
            }
        }
        if (chart != null) {
            Chart.write(
                    chart,
                    contenders.workload().describe(),
                    seconds.entrySet().stream()
                            .sorted(Map.Entry.comparingByValue())
                            .map(time -> new Chart.Bar(
                                    time.getKey(),
                                    time.getValue(),
                                    time.getKey().startsWith(Contenders.OURS)))
                            .toList());
        }
        return allRight;
    }

    private static void printRow(String name, Map<String, Double> seconds, Path output, String verdict) {
        double time = requireNonNull(seconds.get(name));
        UnaryOperator<String> ratioTo = other ->
                seconds.containsKey(other) ? String.format(Locale.ROOT, "%.2f", time / seconds.get(other)) : "";
        String groups = "SELECT sum(num_row_groups)::BIGINT FROM parquet_file_metadata("
                + Sql.literal(output + "/**/*.parquet") + ")";
        long bytes = Folders.bytes(output);
        System.out.printf(
                Locale.ROOT,
                "%-20s %8.2f %7s %7s %8.2f %6d %10s  %s%n",
                name,
                time,
                ratioTo.apply(Contenders.FILE_COPY),
                ratioTo.apply(Contenders.OURS),
                bytes / 1e9,
                Folders.parquetFiles(output).size(),
                Sizes.format(
                        bytes / (Long) requireNonNull(Sql.run(groups).get(0).get(0))),
                verdict);
    }

    /** cuDF rewrites some of our files, each as one row group without dictionary or codec, which is the quickest to read. */
    private void printReadBack(Path output) throws IOException {
        List<Path> files =
                Folders.parquetFiles(output).stream().limit(FILES_READ_BACK).toList();
        Path ours = Files.createDirectory(output.resolveSibling("ours"));
        Path theirs = Files.createDirectory(output.resolveSibling("theirs"));
        for (int i = 0; i < files.size(); i++) {
            CudfLoop.rewrite(Files.move(files.get(i), ours.resolve(i + ".parquet")), theirs.resolve(i + ".parquet"));
        }
        Map<String, ToDoubleFunction<Path>> readers = new LinkedHashMap<>();
        readers.put("cuDF", folder -> CudfLoop.secondsToRead(Folders.parquetFiles(folder)));
        if (Pyarrow.isInstalled()) {
            readers.put("pyarrow", folder -> Pyarrow.run("read", folder, folder));
        }
        readers.forEach((reader, seconds) -> System.out.printf(
                Locale.ROOT,
                "  %s reads %d of our files in %.3f s, and cuDF's in %.3f s%n",
                reader,
                files.size(),
                seconds.applyAsDouble(ours),
                seconds.applyAsDouble(theirs)));
    }
}
