package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times one contender with JMH, in this JVM, so that all of them share the generated files and the page cache. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
public class JobBenchmark {
    private static volatile @Nullable Trial trial;

    private record Trial(Contender contender, Path output, Queue<Double> ownTimes) {}

    @Setup(Level.Iteration)
    public void clearOutput() {
        Folders.delete(requireNonNull(trial).output());
    }

    @Benchmark
    public void job() {
        Trial current = requireNonNull(trial);
        current.contender().run().get().ifPresent(current.ownTimes()::add);
    }

    /** Returns the median in seconds, and leaves the last run's output. */
    static double measure(Contender contender, Path output, int warmUps, int runs) throws RunnerException {
        Queue<Double> ownTimes = new ConcurrentLinkedQueue<>();
        trial = new Trial(contender, output, ownTimes);
        double median = new Runner(new OptionsBuilder()
                        .include(JobBenchmark.class.getName())
                        .forks(0)
                        .warmupIterations(contender.repeated() ? warmUps : 0)
                        .measurementIterations(contender.repeated() ? runs : 1)
                        .timeout(TimeValue.hours(1))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getPercentile(50);
        return ownTimes.isEmpty() ? median : ownTimes.remove();
    }
}
