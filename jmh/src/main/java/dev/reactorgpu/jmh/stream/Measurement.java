package dev.reactorgpu.jmh.stream;

import dev.reactorgpu.jmh.suite.Latencies;
import dev.reactorgpu.jmh.suite.Timings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One run of a pipeline, whose every count was right.
 *
 * @param delays for each window that an event closed, from when that event was due to the window's last count. They mean nothing in an
 *     unpaced run
 */
record Measurement(double eventsPerSecond, Latencies delays) {

    private static final class Window {
        final long[] counts = new long[VectorPool.CENTROIDS];
        long arrivedNanos;
    }

    /** Throws an {@link IllegalStateException} if a count is wrong, missing or given twice. */
    static Measurement of(Pipeline pipeline, EventSource source, Duration windowSize) {
        Map<Instant, Window> windows = new HashMap<>();
        pipeline.count(source.events())
                .doOnNext(count -> {
                    Window window = windows.computeIfAbsent(count.windowStart(), start -> new Window());
                    if (window.counts[count.centroid()] != 0) {
                        throw new IllegalStateException("A count came twice: " + count + ".");
                    }
                    window.counts[count.centroid()] = count.events();
                    window.arrivedNanos = System.nanoTime();
                })
                .blockLast();
        double seconds = Timings.secondsSince(source.startNanos());

        List<Double> millis = new ArrayList<>();
        for (Instant start = Instant.EPOCH;
                source.firstEventFrom(start) < source.emitted();
                start = start.plus(windowSize)) {
            Instant end = start.plus(windowSize);
            Window window = windows.remove(start);
            long[] counts = window == null ? new long[VectorPool.CENTROIDS] : window.counts;
            if (!Arrays.equals(counts, source.counts(start, end))) {
                throw new IllegalStateException("The counts of the window from " + start + " are wrong.");
            }
            long closing = source.firstEventFrom(end);
            if (window != null && closing < source.emitted()) {
                millis.add((window.arrivedNanos - source.dueNanos(closing)) / 1e6);
            }
        }
        if (!windows.isEmpty()) {
            throw new IllegalStateException("No event belongs to the windows from " + windows.keySet() + ".");
        }
        return new Measurement(
                source.emitted() / seconds,
                new Latencies(millis.stream().sorted().toList()));
    }
}
