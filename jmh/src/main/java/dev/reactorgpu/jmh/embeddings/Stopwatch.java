package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.jmh.suite.Timings;
import reactor.core.publisher.Mono;

/** Repeats work as the command line says. */
record Stopwatch(int warmUps, int runs) {
    /** The median time, and the last run's answer. */
    record Timed<T>(double seconds, T answer) {}

    <T> Timed<T> time(Mono<T> work) {
        return time(() -> {}, work);
    }

    /** The preparation comes before each run, and is not timed. */
    <T> Timed<T> time(Runnable preparation, Mono<T> work) {
        double[] seconds = new double[runs];
        T answer = null;
        for (int run = -warmUps; run < runs; run++) {
            preparation.run();
            long start = System.nanoTime();
            answer = work.block();
            seconds[Math.max(0, run)] = Timings.secondsSince(start);
        }
        return new Timed<>(Timings.median(seconds), requireNonNull(answer));
    }
}
