package dev.reactorgpu.jmh.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.cli.ByteSize;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.suite.Timings;
import dev.reactorgpu.spark.GpuCluster;
import dev.reactorgpu.spark.StageProfile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

/** Times a job on generated vectors in one process and then on a cluster. */
@Command(mixinStandardHelpOptions = true, showDefaultValues = true)
abstract class SparkVectorCommand implements Callable<Integer> {
    @Mixin
    SparkOptions options = new SparkOptions();

    @Option(names = "--rows")
    int rows = 8_192_000;

    @Option(names = "--width")
    int width = 384;

    @Option(names = "--keys", description = "The number of centroids.")
    int keys = 1000;

    @Option(names = "--backend")
    BackendKind backend = BackendKind.AUTO;

    @Option(names = "--memory", converter = ByteSize.class, description = "The device budget of each process.")
    @Nullable
    Long memory;

    @Option(names = "--warm-ups")
    int warmUps = 2;

    @Option(names = "--runs")
    int runs = 3;

    @Option(names = "--folder", description = "Where the files go, which all machines must see. By default /dev/shm.")
    @Nullable
    Path parent;

    /** The stages of the latest timed run. */
    private final List<StageProfile> stages = new CopyOnWriteArrayList<>();

    private double alone = Double.NaN;

    static int execute(SparkVectorCommand command, String[] arguments) {
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments);
    }

    /** A wrong output is an exception. */
    abstract void compare(Path input, Path output) throws IOException;

    @Override
    public final Integer call() throws IOException {
        Sizes.positive("--runs", runs);
        Path scratch = Folders.newScratch(parent);
        try {
            compare(scratch.resolve("in"), scratch.resolve("out"));
            return 0;
        } finally {
            Folders.delete(scratch);
        }
    }

    final GpuContext openContext(Object job) {
        GpuContext.Builder builder = GpuContext.builder().backend(backend);
        GpuContext gpu = (memory == null ? builder : builder.deviceMemory(memory)).build();
        System.out.println(job + "; " + gpu.backendReason());
        return gpu;
    }

    final GpuCluster cluster(JavaSparkContext spark) {
        return GpuCluster.of(spark.sc()).profiled(stages::addAll);
    }

    /** Prints the median, with what {@code check} says of the last output, and the stages. The first call is for one process. */
    final void time(String name, Path output, Mono<WriteResult> write, Function<WriteResult, String> check) {
        double[] seconds = new double[runs];
        WriteResult result = null;
        for (int run = -warmUps; run < runs; run++) {
            Folders.delete(output);
            stages.clear();
            long start = System.nanoTime();
            result = write.block();
            seconds[Math.max(0, run)] = Timings.secondsSince(start);
        }
        double median = Timings.median(seconds);
        alone = Double.isNaN(alone) ? median : alone;
        System.out.printf(
                Locale.ROOT,
                "%s: %.2f s, %.2f x one process, %s%n",
                name,
                median,
                median / alone,
                check.apply(requireNonNull(result)));
        stages.forEach(stage -> System.out.println("  " + stage));
    }
}
