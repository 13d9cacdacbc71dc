package dev.reactorgpu.jmh.tpch;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.Row;
import dev.reactorgpu.cli.ContextOptions;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.Profile;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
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

/** Runs the queries, and compares each answer with DuckDB's. */
@Command(
        name = "tpch",
        description = "Runs 22 queries derived from TPC-H, and compares each answer with DuckDB's on the same files.")
public final class TpchCommand implements Callable<Integer> {
    private static final double SMALLEST_SCALE = 0.01;

    @Option(
            names = "--scale",
            required = true,
            paramLabel = "S",
            description = "The scale factor, from 0.01. Scale 1 has 6 million line items.")
    private double scale;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where the data is, or is generated (default: reactor-gpu-tpch in the temporary folder).")
    private Path folder = Path.of(System.getProperty("java.io.tmpdir"), "reactor-gpu-tpch");

    @Option(names = "--queries", split = ",", paramLabel = "N", description = "Runs only these.")
    private List<Integer> numbers = new ArrayList<>();

    @Option(
            names = "--runs",
            paramLabel = "N",
            description =
                    "Runs each query this often in both engines, checks every answer and reports the last time (default: 1).")
    private int runs = 1;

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

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new TpchCommand()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() throws SQLException {
        CommandLine command = requireNonNull(spec).commandLine();
        List<Integer> chosen = numbers.isEmpty()
                ? IntStream.rangeClosed(1, Queries.COUNT).boxed().toList()
                : numbers;
        if (!Double.isFinite(scale)
                || scale < SMALLEST_SCALE
                || runs < 1
                || chosen.stream().anyMatch(number -> number < 1 || number > Queries.COUNT)) {
            throw new ParameterException(
                    command, "--scale must be at least 0.01, --runs at least 1, and each of --queries from 1 to 22.");
        }
        PrintWriter out = command.getOut();
        TpchData data = new TpchData(folder, scale);
        if (!data.isComplete()) {
            long start = System.nanoTime();
            // The limits that were asked for are for the queries.
            try (GpuContext gpu =
                    GpuContext.builder().backend(context.backend()).build()) {
                data.generate(gpu);
            }
            out.printf(Locale.ROOT, "Generated %s in %.1f s%n", data.table(""), secondsSince(start));
        }
        try (GpuContext gpu = context.open();
                DuckDb duckDb = new DuckDb(data)) {
            out.println("Backend: " + gpu.backend() + " (" + gpu.backendReason() + ")");
            out.println("Query   seconds    DuckDB     spilled");
            List<Outcome> outcomes = new ArrayList<>();
            for (int number : chosen) {
                outcomes.add(check(number, new Queries(data).get(number), gpu, duckDb, out));
            }
            return report(outcomes, gpu.stats(), out);
        }
    }

    private record Outcome(double seconds, double duckDbSeconds, boolean matches) {}

    private Outcome check(int number, Queries.Query query, GpuContext gpu, DuckDb duckDb, PrintWriter out)
            throws SQLException {
        AtomicReference<Profile> profile = new AtomicReference<>(new Profile(List.of()));
        Optional<String> problem = Optional.empty();
        double ours = 0;
        double theirs = 0;
        long spilled = 0;
        for (int run = 0; run < runs && problem.isEmpty(); run++) {
            long start = System.nanoTime();
            Answer expected = duckDb.answer(number);
            theirs = secondsSince(start);
            long spilledBefore = gpu.stats().spilledBytes();
            start = System.nanoTime();
            try {
                List<Row> rows = requireNonNull(query.frame()
                        .toFlux(gpu, profile::set)
                        .as(GpuFlux.rows())
                        .collectList()
                        .block());
                ours = secondsSince(start);
                problem = expected.difference(rows, query.orderedBy());
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(TpchCommand.class).error("Query {} failed.", number, e);
                problem = Optional.of(e.toString());
            }
            spilled = gpu.stats().spilledBytes() - spilledBefore;
        }
        out.printf(
                Locale.ROOT,
                "%5d %9.3f %9.3f %11s  %s%n",
                number,
                ours,
                theirs,
                Sizes.format(spilled),
                problem.map(text -> "DIFFERS: " + text).orElse("matches"));
        if (profiled) {
            out.println(profile.get());
        }
        return new Outcome(ours, theirs, problem.isEmpty());
    }

    private static int report(List<Outcome> outcomes, GpuStats stats, PrintWriter out) {
        out.printf(
                Locale.ROOT,
                "Total %9.3f %9.3f%n",
                outcomes.stream().mapToDouble(Outcome::seconds).sum(),
                outcomes.stream().mapToDouble(Outcome::duckDbSeconds).sum());
        out.println("Device peak " + Sizes.format(stats.peakDeviceBytes()) + " of " + Sizes.format(stats.deviceBudget())
                + ", spilled " + Sizes.format(stats.spilledBytes()) + ", to disk "
                + Sizes.format(stats.spilledToDiskBytes()) + ", retries " + stats.retries()
                + ", row groups decoded on the host " + stats.hostDecodedRowGroups());
        long matching = outcomes.stream().filter(Outcome::matches).count();
        out.println(matching + " of " + outcomes.size() + " match");
        return matching == outcomes.size() ? 0 : 1;
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
