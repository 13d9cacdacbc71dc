package dev.reactorgpu.jmh.tpch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.cli.ContextOptions;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.tpch.data.Generator;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.Profile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

/**
 * Times the queries in DuckDB and then here, and compares every answer. To run them in another way, extend it, override
 * {@link #toFlux} and pass the result to {@link #commandLine(TpchCommand)}.
 */
@Command(
        name = "tpch",
        sortOptions = false,
        description = "Times 22 queries derived from TPC-H against DuckDB on the same files, and compares each answer.")
public class TpchCommand implements Callable<Integer> {
    private static final double SMALLEST_SCALE = 0.01;
    /** The line items are then one file of about 10 MB. */
    private static final double SMALL_QUERY_SCALE = 0.05;

    private static final List<Integer> SMALL_QUERIES = List.of(1, 6);
    private static final int SMALL_QUERY_WARM_UPS = 300;
    private static final int SMALL_QUERY_RUNS = 101;

    @Option(
            names = "--scale",
            paramLabel = "S",
            description = "The scale factor, from 0.01. Scale 1 has 6 million line items.")
    private @Nullable Double scale;

    @Option(
            names = "--small-query",
            description =
                    "Filters and aggregates one 10 MB file: queries 1 and 6 at scale 0.05, with 300 warm-ups and 101 runs.")
    private boolean small;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where the data is, or is generated (default: reactor-gpu-tpch in the temporary folder).")
    private Path folder = Path.of(System.getProperty("java.io.tmpdir"), "reactor-gpu-tpch");

    @Option(
            names = "--writer",
            paramLabel = "sink|duckdb",
            description = "Reads the files of our sink (default), or DuckDB's copy of them with its defaults.")
    private TpchData.Writer writer = TpchData.Writer.SINK;

    @Option(names = "--queries", split = ",", paramLabel = "N", description = "Runs only these.")
    private List<Integer> numbers = new ArrayList<>();

    @Option(
            names = "--warm-ups",
            paramLabel = "N",
            description = "Rounds of all queries before the timing (default: 1 on the GPU, 0 on the CPU).")
    private @Nullable Integer warmUps;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Reports the median of this many runs (default: 3 on the GPU, 1 on the CPU).")
    private @Nullable Integer runs;

    @Option(names = "--duckdb-warm-ups", paramLabel = "N", description = "For DuckDB (default: as for us).")
    private @Nullable Integer duckDbWarmUps;

    @Option(names = "--duckdb-runs", paramLabel = "N", description = "For DuckDB (default: as for us).")
    private @Nullable Integer duckDbRuns;

    @Option(
            names = "--reuse-duckdb",
            description = "Takes DuckDB's answers and times from the last run on the same files, where it has them.")
    private boolean reuse;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draws the times as SVG, if all answers match.")
    private @Nullable Path chart;

    @Option(names = "--profile", description = "Prints what each operator did.")
    private boolean profiled;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    @Mixin
    private ContextOptions context = new ContextOptions();

    @Spec
    private @Nullable CommandSpec spec;

    /** How often one engine runs each query. */
    private record Repeats(int warmUps, int runs) {
        @Override
        public String toString() {
            return "warm-ups " + warmUps + ", median of " + runs;
        }
    }

    public static void main(String[] arguments) {
        System.exit(commandLine(new TpchCommand()).execute(arguments));
    }

    public static CommandLine commandLine(TpchCommand command) {
        return new CommandLine(command).setCaseInsensitiveEnumValuesAllowed(true);
    }

    /** Runs one query. It need not report a profile. */
    protected Flux<GpuTable> toFlux(Frame frame, GpuContext gpu, Consumer<Profile> profile) {
        return frame.toFlux(gpu, profile);
    }

    private PrintWriter out() {
        return requireNonNull(spec).commandLine().getOut();
    }

    private void require(boolean holds, String rule) {
        if (!holds) {
            throw new ParameterException(requireNonNull(spec).commandLine(), rule);
        }
    }

    @Override
    public Integer call() throws SQLException, IOException {
        double factor = requireNonNullElse(scale, small ? SMALL_QUERY_SCALE : Double.NaN);
        require(factor >= SMALLEST_SCALE && factor <= Generator.LARGEST_SCALE, "--scale must be from 0.01 to 10000.");
        require(
                numbers.stream().allMatch(n -> n >= 1 && n <= Queries.COUNT),
                "Each of --queries must be from 1 to 22.");
        require(
                requireNonNullElse(runs, 1) >= 1 && requireNonNullElse(duckDbRuns, 1) >= 1,
                "There must be at least one run.");
        require(
                requireNonNullElse(warmUps, 0) >= 0 && requireNonNullElse(duckDbWarmUps, 0) >= 0,
                "Warm-ups cannot be negative.");
        if (numbers.isEmpty()) {
            numbers = small
                    ? SMALL_QUERIES
                    : IntStream.rangeClosed(1, Queries.COUNT).boxed().toList();
        }
        TpchData data = new TpchData(folder, factor, writer);
        prepare(data);
        try (GpuContext gpu = context.open()) {
            boolean onGpu = gpu.backend() == BackendKind.GPU;
            Repeats ours = new Repeats(
                    requireNonNullElse(warmUps, small ? SMALL_QUERY_WARM_UPS : onGpu ? 1 : 0),
                    requireNonNullElse(runs, small ? SMALL_QUERY_RUNS : onGpu ? 3 : 1));
            out().println("Backend: " + gpu.backend() + " (" + gpu.backendReason() + "); " + ours);
            Map<Integer, Reference> references = references(
                    data,
                    new Repeats(
                            requireNonNullElse(duckDbWarmUps, ours.warmUps),
                            requireNonNullElse(duckDbRuns, ours.runs)));
            Report report = measure(new Queries(data), references, ours, gpu);
            if (chart != null && report.allMatch()) {
                report.draw(
                        chart,
                        "Queries derived from TPC-H, " + data.root().getFileName() + ", " + gpu.backend() + " backend");
            }
            return report.allMatch() ? 0 : 1;
        }
    }

    private void prepare(TpchData data) {
        if (!data.isComplete()) {
            long start = System.nanoTime();
            // The limits that were asked for are for the queries.
            try (GpuContext gpu =
                    GpuContext.builder().backend(context.backend()).build()) {
                data.generate(gpu);
            }
            out().printf(Locale.ROOT, "Generated %s in %.1f s%n", data.root(), Timings.secondsSince(start));
        }
        out().println("Data: " + data.files().size() + " files with " + Sizes.format(Folders.bytes(data.root()))
                + " (lineitem " + Sizes.format(Folders.bytes(data.table("lineitem"))) + "), written by "
                + data.createdBy());
    }

    /** DuckDB has the machine to itself, and gives its memory back before we start. */
    private Map<Integer, Reference> references(TpchData data, Repeats repeats) throws SQLException, IOException {
        Map<Integer, Reference> references = new HashMap<>();
        for (int number : reuse ? numbers : List.<Integer>of()) {
            Reference.load(data, number).ifPresent(saved -> references.put(number, saved));
        }
        if (!references.isEmpty()) {
            out().println("DuckDB: " + references.size() + " answers and times are from an earlier run");
        }
        List<Integer> missing = numbers.stream()
                .filter(number -> !references.containsKey(number))
                .toList();
        if (missing.isEmpty()) {
            return references;
        }
        try (DuckDb duckDb = new DuckDb(data)) {
            out().println("DuckDB: " + duckDb.describe() + " of " + Threads.cores() + " cores; " + repeats);
            for (int round = 0; round < repeats.warmUps; round++) {
                for (int number : missing) {
                    duckDb.answer(number);
                }
            }
            for (int number : missing) {
                Reference reference = Reference.measure(duckDb, number, repeats.runs);
                reference.save(data, number);
                references.put(number, reference);
            }
        }
        return references;
    }

    private Report measure(Queries queries, Map<Integer, Reference> references, Repeats repeats, GpuContext gpu) {
        Map<Integer, Report.Line> failed = new HashMap<>();
        for (int round = 0; round < repeats.warmUps; round++) {
            for (int number : numbers) {
                Report.Line line = time(queries, number, requireNonNull(references.get(number)), 1, gpu, unused -> {});
                line.problem().ifPresent(unused -> failed.put(number, line));
            }
        }
        Report report = new Report(out());
        for (int number : numbers) {
            AtomicReference<Profile> profile = new AtomicReference<>();
            report.add(
                    failed.containsKey(number)
                            ? failed.get(number)
                            : time(
                                    queries,
                                    number,
                                    requireNonNull(references.get(number)),
                                    repeats.runs,
                                    gpu,
                                    profile::set));
            if (profiled && profile.get() != null) {
                out().println(profile.get());
            }
        }
        report.finish(gpu.stats());
        return report;
    }

    /** Each run builds its frame anew, and ends when all rows are Java objects. */
    private Report.Line time(
            Queries queries, int number, Reference reference, int count, GpuContext gpu, Consumer<Profile> profile) {
        Optional<String> problem = Optional.empty();
        double[] seconds = new double[count];
        GpuStats before = gpu.stats();
        for (int run = 0; run < count && problem.isEmpty(); run++) {
            before = gpu.stats();
            long start = System.nanoTime();
            try {
                Queries.Query query = queries.get(number);
                List<Row> rows = requireNonNull(toFlux(query.frame(), gpu, profile)
                        .as(GpuFlux.rows())
                        .collectList()
                        .block());
                seconds[run] = Timings.secondsSince(start);
                problem = reference.answer().difference(rows, query.orderedBy());
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(TpchCommand.class).error("Query {} failed.", number, e);
                problem = Optional.of(e.toString());
            }
        }
        GpuStats after = gpu.stats();
        return new Report.Line(
                number,
                problem.isEmpty() ? Timings.median(seconds) : Double.NaN,
                reference.seconds(),
                after.bytesRead() - before.bytesRead(),
                after.spilledBytes() - before.spilledBytes(),
                problem);
    }
}
