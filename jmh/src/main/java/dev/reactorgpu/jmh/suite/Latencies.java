package dev.reactorgpu.jmh.suite;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The times of a number of results, in milliseconds and in ascending order. */
public record Latencies(List<Double> millis) {
    /**
     * Starts queries on a fixed schedule, whether or not earlier ones have ended, and counts each from when it was due.
     * A client that waited for each answer would ask least often just when answers are slowest.
     */
    public static Latencies measure(Mono<Void> query, int perSecond, int seconds) {
        long period = Duration.ofSeconds(1).toNanos() / perSecond;
        Flux<Double> times = Flux.defer(() -> {
            long start = System.nanoTime();
            return Flux.interval(Duration.ZERO, Duration.ofNanos(period))
                    .take((long) perSecond * seconds)
                    .flatMap(
                            tick -> query.then(
                                    Mono.fromSupplier(() -> (System.nanoTime() - start - tick * period) / 1e6)),
                            Integer.MAX_VALUE);
        });
        return new Latencies(requireNonNull(times.collectSortedList().block()));
    }

    /** By nearest rank. */
    public double percentile(int percent) {
        return millis.get((millis.size() * percent + 99) / 100 - 1);
    }

    public String row(String label) {
        return String.format(
                Locale.ROOT,
                "%-16s %8d %10.1f %10.1f %10.1f",
                label,
                millis.size(),
                percentile(50),
                percentile(99),
                percentile(100));
    }
}
