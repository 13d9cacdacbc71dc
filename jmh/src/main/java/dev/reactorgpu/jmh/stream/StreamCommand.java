package dev.reactorgpu.jmh.stream;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.jmh.suite.ContextCommand;
import dev.reactorgpu.jmh.suite.Latencies;
import dev.reactorgpu.jmh.suite.OptionChecks;
import dev.reactorgpu.jmh.suite.Timings;
import dev.reactorgpu.ops.vector.Centroids;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each pipeline unpaced for its peak, and then at a fixed rate for its delay. Each run has a warm-up of its kind. */
@Command(
        name = "stream",
        description =
                "Counts vectors by nearest centroid in event-time windows, and measures events a second and the delay beside plain Reactor.")
public final class StreamCommand extends ContextCommand {
    private static final int LEAST_SPEEDUP = 10;
    private static final int MOST_EXTRA_MILLIS = 100;

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description =
                    "How long each pipeline runs at the fixed rate (default: 10). Its warm-ups and its peak take half of that each.")
    private double seconds = 10;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description =
                    "Events a second for the delay (default: half of each pipeline's peak, which plain Reactor never exceeds).")
    private @Nullable Integer rate;

    @Option(names = "--window", paramLabel = "MS", description = "The windows' size in event time (default: 25).")
    private int windowMillis = 25;

    @Option(names = "--batch-delay", paramLabel = "MS", description = "The batching delay (default: 20).")
    private int batchMillis = 20;

    @Option(
            names = "--batch-rows",
            paramLabel = "N",
            description = "The most events in a table (default: what fits the default of bytes, or 2000 on the CPU).")
    private @Nullable Integer batchRows;

    @Option(
            names = "--vectors",
            paramLabel = "N",
            description = "Distinct vectors, which the events take in turn (default: 250000, or 20000 on the CPU).")
    private @Nullable Integer vectors;

    @Option(names = "--no-baseline", description = "Leaves plain Reactor out.")
    private boolean noBaseline;

    private record Figures(double peak, Latencies delays) {}

    public static void main(String[] arguments) {
        new StreamCommand().runAndExit(arguments);
    }

    @Override
    public Integer call() {
        CommandLine command = checkedCommandLine();
        OptionChecks.require(
                command,
                seconds * 1000 >= 2.0 * windowMillis && seconds <= 3600,
                "--seconds must last at least two windows, and at most an hour.");
        try (GpuContext gpu = openContext()) {
            compare(gpu, command.getOut());
            return 0;
        }
    }

    private void compare(GpuContext gpu, PrintWriter out) {
        boolean onGpu = gpu.backend() == BackendKind.GPU;
        Integer rows = onGpu || batchRows != null ? batchRows : Integer.valueOf(2000);
        VectorPool pool = new VectorPool(requireNonNullElse(vectors, onGpu ? 250_000 : 20_000));
        // Otherwise the first runs' collections would move the pool.
        System.gc();
        print(
                out,
                "%s backend (%s), %d cores",
                gpu.backend(),
                gpu.backendReason(),
                Runtime.getRuntime().availableProcessors());
        print(
                out,
                "Events of %d floats, %,d centroids, windows of %d ms. Tables end at %s or after %d ms.",
                VectorPool.WIDTH,
                VectorPool.CENTROIDS,
                windowMillis,
                rows == null ? "their default size" : rows + " rows",
                batchMillis);
        print(out, "The source alone gives %,.0f events a second.", sourceRate(pool));
        print(
                out,
                "%-14s %14s %14s %8s %10s %10s %10s",
                "",
                "peak events/s",
                "paced events/s",
                "windows",
                "median ms",
                "p99 ms",
                "most ms");

        MicroBatches<Event> batches = MicroBatches.of(gpu, Event.class).maxDelay(Duration.ofMillis(batchMillis));
        if (rows != null) {
            batches = batches.maxRows(rows).maxBytes(Sizes.GIB);
        }
        Pipeline library = new LibraryPipeline(gpu, batches, Centroids.of(pool.centroids()), window());
        Figures ours = measure("reactor-gpu", library, pool, half -> requireNonNullElse(rate, half), out);
        if (!noBaseline) {
            Pipeline plain = new ReactorPipeline(new CentroidFinder(pool.centroids()), window());
            Figures theirs =
                    measure("plain Reactor", plain, pool, half -> Math.min(half, requireNonNullElse(rate, half)), out);
            out.println(verdict(ours.peak / theirs.peak, ours.delays.percentile(99) - batchMillis));
        }
        out.println("Every count of every run is the known one.");
    }

    private double sourceRate(VectorPool pool) {
        EventSource source = EventSource.unpaced(pool, share(0.05));
        source.events().buffer(1024).blockLast();
        return source.emitted() / Timings.secondsSince(source.startNanos());
    }

    /** The function chooses the paced rate, given half of the peak. */
    private Figures measure(String name, Pipeline pipeline, VectorPool pool, IntUnaryOperator pace, PrintWriter out) {
        // The first run may spend all its time on compiling kernels and pinning memory.
        run(pipeline, EventSource.unpaced(pool, share(0.1)));
        run(pipeline, EventSource.unpaced(pool, share(0.3)));
        double peak = run(pipeline, EventSource.unpaced(pool, share(0.5))).eventsPerSecond();
        int perSecond = pace.applyAsInt((int) Math.max(1, peak / 2));
        run(pipeline, EventSource.paced(pool, perSecond, share(0.1)));
        Latencies delays =
                run(pipeline, EventSource.paced(pool, perSecond, share(1))).delays();
        if (delays.millis().isEmpty()) {
            throw new IllegalStateException("No event closed a window. Raise --seconds or --rate.");
        }
        out.println(delays.row(String.format(Locale.ROOT, "%-14s %,14.0f %,14d", name, peak, perSecond)));
        return new Figures(peak, delays);
    }

    private Measurement run(Pipeline pipeline, EventSource source) {
        return Measurement.of(pipeline, source, window());
    }

    private Duration window() {
        return Duration.ofMillis(windowMillis);
    }

    private Duration share(double ofSeconds) {
        return Duration.ofNanos((long) (ofSeconds * seconds * 1e9));
    }

    private static void print(PrintWriter out, String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }

    static String verdict(double speedup, double extraMillis) {
        return String.format(
                Locale.ROOT,
                "The peak is %.1f times plain Reactor's, and the p99 is %.1f ms beyond the batching delay."
                        + " The aim on a GPU, at least %d times and under %d ms, is %s.",
                speedup,
                extraMillis,
                LEAST_SPEEDUP,
                MOST_EXTRA_MILLIS,
                speedup >= LEAST_SPEEDUP && extraMillis < MOST_EXTRA_MILLIS ? "met" : "missed");
    }
}
