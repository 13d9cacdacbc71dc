package dev.reactorgpu.jmh.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.cli.ByteSize;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Clustering;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.suite.Timings;
import dev.reactorgpu.spark.GpuCluster;
import dev.reactorgpu.spark.StageProfile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

/** Times the clustering job in one process and on a cluster, and checks each output. */
@Command(
        name = "cluster-job",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Time the clustering job in one process and on Spark.")
final class SparkJobCommand implements Callable<Integer> {
    @Mixin
    SparkOptions options = new SparkOptions();

    @Option(names = "--rows")
    long rows = 8_192_000;

    @Option(names = "--width")
    int width = 384;

    @Option(names = "--keys", description = "The number of centroids.")
    int keys = 1000;

    @Option(names = "--backend")
    BackendKind backend = BackendKind.AUTO;

    @Option(names = "--memory", converter = ByteSize.class, description = "The device budget of each process.")
    @Nullable
    Long memory;

    @Option(names = "--shuffle", description = "Also time the job with a shuffle by centroid.")
    boolean shuffle;

    @Option(names = "--warm-ups")
    int warmUps = 2;

    @Option(names = "--runs")
    int runs = 3;

    @Option(names = "--folder", description = "Where the files go, which all machines must see. By default /dev/shm.")
    @Nullable
    Path parent;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new SparkJobCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        Sizes.positive("--runs", runs);
        Path scratch = Folders.newScratch(parent);
        try {
            Clustering job = new Clustering(rows, width, keys, scratch.resolve("in"));
            Path output = scratch.resolve("out");
            double alone;
            GpuContext.Builder builder = GpuContext.builder().backend(backend);
            try (GpuContext gpu = (memory == null ? builder : builder.deviceMemory(memory)).build()) {
                System.out.println(job + "; " + gpu.backendReason());
                alone = time(
                        "one process",
                        job,
                        output,
                        job.source().read(gpu).transform(job.operator()).as(job.sink(output)::write),
                        Double.NaN);
            }
            try (JavaSparkContext spark = options.start(backend, memory)) {
                AtomicReference<List<StageProfile>> stages = new AtomicReference<>(List.of());
                GpuCluster plain = GpuCluster.of(spark.sc()).profiled(stages::set);
                for (GpuCluster cluster : shuffle ? List.of(plain, plain.shuffleWrites()) : List.of(plain)) {
                    time(
                            options.master + (cluster.equals(plain) ? "" : " with a shuffle"),
                            job,
                            output,
                            cluster.write(job.source(), job.operator(), job.sink(output)),
                            alone);
                    requireNonNull(stages.get()).forEach(stage -> System.out.println("  " + stage));
                }
            }
            return 0;
        } finally {
            Folders.delete(scratch);
        }
    }

    /** Returns the median. A wrong output is an exception. */
    private double time(String name, Clustering job, Path output, Mono<WriteResult> write, double alone) {
        double[] seconds = new double[runs];
        int files = 0;
        for (int run = -warmUps; run < runs; run++) {
            Folders.delete(output);
            long start = System.nanoTime();
            files = requireNonNull(write.block()).files().size();
            seconds[Math.max(0, run)] = Timings.secondsSince(start);
        }
        job.check(output);
        double median = Timings.median(seconds);
        System.out.printf(
                Locale.ROOT,
                "%s: %.2f s, %.2f x one process, %d files, right%n",
                name,
                median,
                Double.isNaN(alone) ? 1 : median / alone,
                files);
        return median;
    }
}
