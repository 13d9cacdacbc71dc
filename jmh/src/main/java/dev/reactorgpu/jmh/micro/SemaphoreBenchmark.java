package dev.reactorgpu.jmh.micro;

import dev.reactorgpu.internal.memory.Activity;
import dev.reactorgpu.internal.memory.MemorySemaphore;
import dev.reactorgpu.internal.memory.Request;
import dev.reactorgpu.internal.memory.Reservation;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** One grant and its release. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class SemaphoreBenchmark {
    private final MemorySemaphore semaphore = new MemorySemaphore(1L << 30, 16);
    private final Activity pipeline = new Activity();
    private final Request request = new Request(pipeline, 0, 1 << 20, List.of(), false, false);

    @Benchmark
    public Reservation alone() {
        return semaphore.acquire(request, grant -> {
            grant.close();
            pipeline.exit();
        });
    }

    @Benchmark
    @org.openjdk.jmh.annotations.Threads(4)
    public Reservation contended() {
        return alone();
    }
}
