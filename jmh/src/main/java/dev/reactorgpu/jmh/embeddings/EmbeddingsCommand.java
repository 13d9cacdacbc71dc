package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.cli.ByteSize;
import dev.reactorgpu.cli.ContextOptions;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.jmh.job.Chart;
import dev.reactorgpu.jmh.job.FolderOptions;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Pyarrow;
import dev.reactorgpu.jmh.suite.OptionChecks;
import dev.reactorgpu.jmh.suite.Timings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Generates clustered vectors, runs the peers, and then times and checks each case in a context of its own. */
@Command(
        name = "embeddings",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        sortOptions = false,
        description = "Time the embedding workflow beside PyTorch and scikit-learn.")
public final class EmbeddingsCommand implements Callable<Integer> {
    private static final String SMALL_BUDGET = "dedup-4g";
    private static final List<String> CASES =
            List.of("assign", "kmeans", "pairs", "search", "dedup", SMALL_BUDGET, "inertia");

    /** In fewer dimensions, rows are near duplicates by chance. */
    private static final int LEAST_WIDTH = 32;

    @Option(names = "--cases", split = ",", paramLabel = "CASE")
    List<String> chosen = new ArrayList<>(CASES);

    @Option(names = "--rows")
    int rows = 8_192_000;

    @Option(names = "--width")
    int width = 384;

    @Option(names = "--clusters", description = "Also the number of topics in the data.")
    int clusters = 1000;

    @Option(names = "--rounds")
    int rounds = 20;

    @Option(names = "--queries")
    int queries = 10_000;

    @Option(names = "--top")
    int top = 10;

    @Option(names = "--assign-rows")
    int assignRows = 2_000_000;

    @Option(names = "--assign-width")
    int assignWidth = 768;

    @Option(names = "--assign-centroids")
    int assignCentroids = 50_000;

    @Option(names = "--inertia-rows")
    int inertiaRows = 100_000;

    @Option(names = "--inertia-width")
    int inertiaWidth = 64;

    @Option(names = "--inertia-clusters")
    int inertiaClusters = 100;

    @Option(names = "--small-memory", converter = ByteSize.class, description = "The budget of " + SMALL_BUDGET + ".")
    long smallMemory = 4L << 30;

    /** Unlike the integers, it may be 0. */
    @Option(names = "--warm-ups")
    long warmUps = 1;

    @Option(names = "--runs")
    int runs = 3;

    @Option(names = "--no-peers", description = "Do not run Python.")
    boolean noPeers;

    @Mixin
    FolderOptions folders = new FolderOptions();

    @Option(names = "--chart", description = "Draw the times to this SVG file, if every case is right.")
    @Nullable
    Path chart;

    @Mixin
    ContextOptions context = new ContextOptions();

    @Spec
    @Nullable
    CommandSpec spec;

    private final List<Chart.Bar> bars = new ArrayList<>();
    private boolean announced;

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new EmbeddingsCommand()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    private CommandLine command() {
        return requireNonNull(spec).commandLine();
    }

    @Override
    public Integer call() throws IOException {
        OptionChecks.requirePositiveIntegers(command());
        OptionChecks.require(command(), warmUps >= 0, "--warm-ups cannot be negative.");
        OptionChecks.require(command(), width >= LEAST_WIDTH, "--width must be at least " + LEAST_WIDTH + ".");
        OptionChecks.require(command(), CASES.containsAll(chosen), "Each of --cases must be one of " + CASES + ".");
        Stopwatch stopwatch = new Stopwatch(Math.toIntExact(warmUps), runs);
        Mixture mixture = new Mixture(rows, width, clusters);
        Path scratch = folders.newScratch();
        try {
            long start = System.nanoTime();
            Map<String, Case> cases = new LinkedHashMap<>();
            for (String name : chosen) {
                cases.put(name, prepare(name, mixture, scratch));
            }
            print("%s: ready after %.1f s", mixture, Timings.secondsSince(start));
            // The peers come first, while no context holds any of the card's memory.
            Map<String, Peer.Result> peers = noPeers ? Map.of() : runPeers(cases, stopwatch, scratch);
            boolean allRight = true;
            for (Map.Entry<String, Case> entry : cases.entrySet()) {
                String name = entry.getKey();
                allRight &= measure(name, entry.getValue(), stopwatch, Optional.ofNullable(peers.get(name)));
            }
            print("All of that took %.1f s", Timings.secondsSince(start));
            if (chart != null && allRight) {
                Chart.write(chart, mixture.toString(), bars);
            }
            return allRight ? 0 : 1;
        } finally {
            Folders.delete(scratch);
        }
    }

    private Case prepare(String name, Mixture mixture, Path scratch) throws IOException {
        Path kept = folders.inputs(scratch);
        return switch (name) {
            case "assign" -> {
                Mixture wide = new Mixture(assignRows, assignWidth, clusters);
                yield new AssignCase(wide, wide.keptIn(kept), assignCentroids);
            }
            case "kmeans" -> new KMeansCase(mixture, mixture.keptIn(kept), rounds);
            case "pairs" -> new PairsCase(mixture, mixture.keptIn(kept));
            case "search" -> new SearchCase(mixture, mixture.keptIn(kept), queries, top);
            case "inertia" -> {
                Mixture small = new Mixture(inertiaRows, inertiaWidth, inertiaClusters);
                yield new InertiaCase(small, small.keptIn(kept));
            }
            default -> new DedupCase(mixture, mixture.keptIn(kept), scratch.resolve(name));
        };
    }

    private Map<String, Peer.Result> runPeers(Map<String, Case> cases, Stopwatch stopwatch, Path scratch)
            throws IOException {
        Map<String, Peer.Task> tasks = new LinkedHashMap<>();
        cases.forEach((name, work) -> work.peerTask().ifPresent(task -> tasks.put(name, task)));
        if (tasks.isEmpty()) {
            return Map.of();
        }
        if (!Pyarrow.isInstalled()) {
            print("No peers: python3 with pyarrow is missing.");
            return Map.of();
        }
        long start = System.nanoTime();
        try {
            Map<String, Peer.Result> results =
                    Peer.run(tasks, context.backend() == BackendKind.CPU, stopwatch, scratch);
            print("The peers ran %d of %d cases in %.1f s", results.size(), tasks.size(), Timings.secondsSince(start));
            return results;
        } catch (IllegalStateException e) {
            print("No peers: Python failed.");
            return Map.of();
        }
    }

    /** Prints the case's lines, and returns whether it was right. */
    private boolean measure(String name, Case work, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        GpuContext.Builder builder = context.builder();
        try (GpuContext gpu = (name.equals(SMALL_BUDGET) ? builder.deviceMemory(smallMemory) : builder).build()) {
            announce(gpu);
            Case.Outcome outcome = work.measure(gpu, stopwatch, peer);
            GpuStats stats = gpu.stats();
            print(
                    "%-9s %8.3f s%s%n  %s%n  device peak %s of %s; spilled %s; %d retries",
                    name,
                    outcome.seconds(),
                    outcome.baseline()
                            .map(other -> String.format(
                                    Locale.ROOT,
                                    "  %5.2f x the %.3f s of %s",
                                    outcome.seconds() / other.seconds(),
                                    other.seconds(),
                                    other.name()))
                            .orElse(""),
                    String.join("; ", outcome.findings()),
                    Sizes.format(stats.peakDeviceBytes()),
                    Sizes.format(stats.deviceBudget()),
                    Sizes.format(stats.spilledBytes()),
                    stats.retries());
            bars.add(new Chart.Bar(name + " reactor-gpu", outcome.seconds(), true));
            outcome.baseline().ifPresent(other -> bars.add(new Chart.Bar(other.name(), other.seconds(), false)));
            return true;
        } catch (RuntimeException | AssertionError e) {
            print("%-9s FAILED: %s", name, requireNonNullElse(e.getMessage(), e));
            peer.ifPresent(result -> print("  %s took %.3f s", result.library(), result.seconds()));
            PrintWriter err = command().getErr();
            e.printStackTrace(err);
            err.flush();
            return false;
        }
    }

    private void announce(GpuContext gpu) {
        if (!announced) {
            print("%s; %d cores; warm-ups %d, median of %d", gpu.backendReason(), Threads.cores(), warmUps, runs);
            announced = true;
        }
    }

    private void print(String format, Object... values) {
        command().getOut().println(String.format(Locale.ROOT, format, values));
    }
}
