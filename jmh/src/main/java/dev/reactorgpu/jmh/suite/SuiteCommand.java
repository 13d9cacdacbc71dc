package dev.reactorgpu.jmh.suite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.cli.ContextOptions;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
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
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

/**
 * Times a suite's queries in DuckDB and then here, and compares every answer. To run them in another way, override
 * {@link #toFlux}.
 */
@Command(sortOptions = false)
public abstract class SuiteCommand implements Callable<Integer> {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "Where the data is, or is generated (default: reactor-gpu-${COMMAND-NAME} in the temporary folder).")
    private @Nullable Path folder;

    @Option(names = "--queries", split = ",", paramLabel = "N", description = "Runs only these.")
    private List<String> chosen = new ArrayList<>();

    private List<Integer> numbers = List.of();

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

    @Option(
            names = "--cached",
            description = "Loads the tables once, before the timing: ours into caches, and DuckDB's into its memory.")
    private boolean cached;

    @Option(
            names = "--duckdb-files",
            description = "With --cached, DuckDB still reads the files. It is for tables that its memory cannot hold.")
    private boolean duckDbReadsFiles;

    @Option(names = "--iceberg", description = "Reads the same files as Iceberg tables, through a catalog on SQLite.")
    private boolean iceberg;

    @Option(
            names = "--deleted",
            paramLabel = "SHARE",
            description = "With --iceberg, deletes this share of the rows by deletion vectors.")
    private double deleted;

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
    public record Repeats(int warmUps, int runs) {
        @Override
        public String toString() {
            return "warm-ups " + warmUps + ", median of " + runs;
        }
    }

    public static CommandLine commandLine(SuiteCommand command) {
        return new CommandLine(command).setCaseInsensitiveEnumValuesAllowed(true);
    }

    /** Checks the command's own options, and gives the suite whose data lies below the folder. */
    protected abstract Suite suite(Path folder);

    protected List<Integer> defaultQueries(Suite suite) {
        return IntStream.rangeClosed(1, suite.queryCount()).boxed().toList();
    }

    /** For both engines. */
    protected Repeats defaultRepeats(BackendKind backend) {
        return backend == BackendKind.GPU ? new Repeats(1, 3) : new Repeats(0, 1);
    }

    /** Runs one query. It need not report a profile. */
    protected Flux<GpuTable> toFlux(int query, Frame frame, GpuContext gpu, Consumer<Profile> profile) {
        return frame.toFlux(gpu, profile);
    }

    protected FrameCache cache(Frame table, GpuContext gpu, String name) {
        return table.cache(gpu, name);
    }

    private PrintWriter out() {
        return requireNonNull(spec).commandLine().getOut();
    }

    protected final void require(boolean holds, String rule) {
        OptionChecks.require(requireNonNull(spec).commandLine(), holds, rule);
    }

    @Override
    public Integer call() throws SQLException, IOException {
        require(
                deleted == 0 || (iceberg && deleted > 0 && deleted < 1),
                "--deleted needs --iceberg, and a share below 1.");
        Suite folders = suite(requireNonNullElse(
                folder,
                Path.of(
                        System.getProperty("java.io.tmpdir"),
                        "reactor-gpu-" + requireNonNull(spec).name())));
        Suite suite = iceberg ? new IcebergSuite(folders, deleted) : folders;
        numbers = chosen.isEmpty()
                ? defaultQueries(suite)
                : chosen.stream().flatMap(label -> named(suite, label).stream()).toList();
        require(
                requireNonNullElse(runs, 1) >= 1 && requireNonNullElse(duckDbRuns, 1) >= 1,
                "There must be at least one run.");
        require(
                requireNonNullElse(warmUps, 0) >= 0 && requireNonNullElse(duckDbWarmUps, 0) >= 0,
                "Warm-ups cannot be negative.");

        prepare(suite);
        try (GpuContext gpu = context.open()) {
            Repeats defaults = defaultRepeats(gpu.backend());
            Repeats ours =
                    new Repeats(requireNonNullElse(warmUps, defaults.warmUps), requireNonNullElse(runs, defaults.runs));
            out().println("Backend: " + gpu.backend() + " (" + gpu.backendReason() + "); " + ours);
            Map<Integer, Reference> references = references(
                    suite,
                    new Repeats(
                            requireNonNullElse(duckDbWarmUps, ours.warmUps),
                            requireNonNullElse(duckDbRuns, ours.runs)));
            Report report;
            try (Owned caches = new Owned()) {
                Function<String, Frame> tables = cached ? load(suite, gpu, caches) : suite::scan;
                report = measure(suite, number -> suite.query(number, tables), references, ours, gpu);
            }
            if (chart != null && report.allMatch()) {
                report.draw(
                        chart, suite.title() + ", " + suite.root().getFileName() + ", " + gpu.backend() + " backend");
            }
            return report.allMatch() ? 0 : 1;
        }
    }

    private List<Integer> named(Suite suite, String label) {
        List<Integer> found = IntStream.rangeClosed(1, suite.queryCount())
                .filter(number -> suite.label(number).matches(Pattern.quote(label) + "[a-z]?"))
                .boxed()
                .toList();
        require(!found.isEmpty(), "Each of --queries must be from 1 to " + suite.label(suite.queryCount()) + ".");
        return found;
    }

    private void prepare(Suite suite) {
        if (!suite.isComplete()) {
            long start = System.nanoTime();
            // The limits that were asked for are for the queries.
            suite.generate(() -> GpuContext.builder().backend(context.backend()).build());
            out().printf(Locale.ROOT, "Generated %s in %.1f s%n", suite.root(), Timings.secondsSince(start));
        }
        out().println("Data: " + suite.files().size() + " files with " + Sizes.format(Folders.bytes(suite.root()))
                + ", written by " + createdBy(suite));
    }

    /** The writers that the footers name. */
    private static String createdBy(Suite suite) {
        String globs = suite.tableNames().stream()
                .map(name -> Sql.glob(suite.root().resolve(name)))
                .collect(Collectors.joining(", ", "[", "]"));
        return String.valueOf(
                Sql.run("SELECT string_agg(DISTINCT created_by, ' and ') FROM parquet_file_metadata(" + globs + ")")
                        .get(0)
                        .get(0));
    }

    /** DuckDB has the machine to itself, and gives its memory back before we start. */
    private Map<Integer, Reference> references(Suite suite, Repeats repeats) throws SQLException, IOException {
        boolean inMemory = cached && !duckDbReadsFiles;
        Map<Integer, Reference> references = new HashMap<>();
        for (int number : reuse ? numbers : List.<Integer>of()) {
            Reference.load(suite, number, inMemory).ifPresent(saved -> references.put(number, saved));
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
        try (DuckDb duckDb = new DuckDb(suite, inMemory)) {
            out().println("DuckDB: " + duckDb.describe() + " of " + Threads.cores() + " cores, from "
                    + (inMemory ? "its memory; " : "the files; ") + repeats);
            for (int round = 0; round < repeats.warmUps; round++) {
                for (int number : missing) {
                    duckDb.answer(number);
                }
            }
            for (int number : missing) {
                Reference reference = Reference.measure(duckDb, number, repeats.runs);
                reference.save(suite, number, inMemory);
                references.put(number, reference);
            }
        }
        return references;
    }

    private Function<String, Frame> load(Suite suite, GpuContext gpu, Owned owner) {
        long start = System.nanoTime();
        Map<String, Frame> tables = new HashMap<>();
        for (String table : suite.tableNames()) {
            FrameCache cache = owner.add(cache(suite.scan(table), gpu, table));
            cache.refresh().block();
            tables.put(table, cache.frame());
        }
        out().printf(
                        Locale.ROOT,
                        "Cached in %.1f s, with %s on the device%n",
                        Timings.secondsSince(start),
                        Sizes.format(gpu.stats().deviceBytes()));
        return table -> requireNonNull(tables.get(table));
    }

    private Report measure(
            Suite suite,
            IntFunction<Query> queries,
            Map<Integer, Reference> references,
            Repeats repeats,
            GpuContext gpu) {
        Map<Integer, Report.Line> failed = new HashMap<>();
        for (int round = 0; round < repeats.warmUps; round++) {
            for (int number : numbers) {
                Report.Line line = time(queries, number, requireNonNull(references.get(number)), 1, gpu, unused -> {});
                line.problem().ifPresent(unused -> failed.put(number, line));
            }
        }
        Report report = new Report(out(), suite::label);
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
            IntFunction<Query> queries,
            int number,
            Reference reference,
            int count,
            GpuContext gpu,
            Consumer<Profile> profile) {
        Optional<String> problem = Optional.empty();
        double[] seconds = new double[count];
        GpuStats before = gpu.stats();
        for (int run = 0; run < count && problem.isEmpty(); run++) {
            before = gpu.stats();
            long start = System.nanoTime();
            try {
                Query query = queries.apply(number);
                List<Row> rows = requireNonNull(toFlux(number, query.frame(), gpu, profile)
                        .as(GpuFlux.rows())
                        .collectList()
                        .block());
                seconds[run] = Timings.secondsSince(start);
                problem = reference.answer().difference(rows, query.orderedBy());
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(SuiteCommand.class).error("Query {} failed.", number, e);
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
                reference.answer().rows().size(),
                problem);
    }
}
