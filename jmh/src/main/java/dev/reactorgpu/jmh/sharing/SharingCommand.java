package dev.reactorgpu.jmh.sharing;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.suite.ContextCommand;
import dev.reactorgpu.jmh.suite.Latencies;
import dev.reactorgpu.jmh.suite.Timings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

/** Times a small query in an idle context, and then while a batch job runs again and again in the same one. */
@Command(name = "sharing", description = "Measures a small query's latency while a batch job runs in the same context.")
public final class SharingCommand extends ContextCommand {
    private static final int MOST_SLOWDOWN = 10;
    private static final int GOOD_ENOUGH_MILLIS = 250;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description =
                    "How long to measure beside the job (default: 10). The idle phase and the warm-up take a third of that each.")
    private int seconds = 10;

    @Option(names = "--rate", paramLabel = "N", description = "Queries a second (default: 50, or 10 on the CPU).")
    private @Nullable Integer rate;

    @Option(names = "--query-rows", paramLabel = "N", description = "Rows that the query scans (default: 100000).")
    private int queryRows = 100_000;

    @Option(names = "--files", paramLabel = "N", description = "The job's input files (default: 64).")
    private int files = 64;

    @Option(
            names = "--file-rows",
            paramLabel = "N",
            description = "Embeddings in each (default: 64000, or 2000 on the CPU).")
    private @Nullable Integer fileRows;

    @Option(names = "--keys", paramLabel = "N", description = "The job's centroids (default: 1000, or 16 on the CPU).")
    private @Nullable Integer keys;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Needs twice the job's input (default: /dev/shm).")
    private @Nullable Path scratch;

    public static void main(String[] arguments) {
        new SharingCommand().runAndExit(arguments);
    }

    @Override
    public Integer call() throws IOException {
        CommandLine command = checkedCommandLine();
        Path folder = Folders.newScratch(scratch);
        try (GpuContext gpu = openContext()) {
            measure(gpu, folder, command.getOut());
            return 0;
        } finally {
            Folders.delete(folder);
        }
    }

    private void measure(GpuContext gpu, Path folder, PrintWriter out) throws IOException {
        boolean onGpu = gpu.backend() == BackendKind.GPU;
        int perSecond = requireNonNullElse(rate, onGpu ? 50 : 10);
        int centroids = requireNonNullElse(keys, onGpu ? 1000 : 16);
        Mono<Void> query = SmallQuery.prepare(gpu, folder.resolve("sales"), queryRows);
        BatchJob job =
                BatchJob.prepare(gpu, folder, files, requireNonNullElse(fileRows, onGpu ? 64_000 : 2000), centroids);
        out.printf(
                Locale.ROOT,
                "%s backend (%s), %d cores%n",
                gpu.backend(),
                gpu.backendReason(),
                Runtime.getRuntime().availableProcessors());
        out.printf(
                Locale.ROOT,
                "Query: %,d rows, %d a second. Job: %s into %,d partitions.%n",
                queryRows,
                perSecond,
                Sizes.format(job.inputBytes()),
                centroids);

        // The first runs compile kernels and pin memory.
        int third = Math.max(1, seconds / 3);
        job.run().block();
        query.block();
        long warm = System.nanoTime() + Duration.ofSeconds(third).toNanos();
        query.repeat(() -> warm - System.nanoTime() > 0).blockLast();
        long start = System.nanoTime();
        job.run().block();
        double alone = Timings.secondsSince(start);
        Latencies idle = Latencies.measure(query, perSecond, third);

        AtomicBoolean wanted = new AtomicBoolean(true);
        start = System.nanoTime();
        CompletableFuture<Long> runs = job.run().repeat(wanted::get).count().toFuture();
        Latencies busy;
        try {
            busy = Latencies.measure(query, perSecond, seconds);
        } finally {
            wanted.set(false);
            runs.join();
        }
        double shared = Timings.secondsSince(start) / runs.join();

        out.printf("%-16s %8s %10s %10s %10s%n", "", "queries", "median ms", "p99 ms", "most ms");
        out.println(idle.row("idle"));
        out.println(busy.row("beside the job"));
        out.printf(
                Locale.ROOT,
                "The job took %.2f s alone, and %.2f s on average over %d runs beside the queries. Spilled: %s.%n",
                alone,
                shared,
                runs.join(),
                Sizes.format(gpu.stats().spilledBytes()));
        out.println(verdict(idle.percentile(50), busy.percentile(99)));
    }

    static String verdict(double idleMedian, double busyP99) {
        double slowdown = busyP99 / idleMedian;
        return String.format(
                Locale.ROOT,
                "The p99 beside the job is %.1f times the idle median. The aim, at most %d times or under %d ms, is %s.",
                slowdown,
                MOST_SLOWDOWN,
                GOOD_ENOUGH_MILLIS,
                slowdown <= MOST_SLOWDOWN || busyP99 < GOOD_ENOUGH_MILLIS ? "met" : "missed");
    }
}
