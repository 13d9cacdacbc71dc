package dev.reactorgpu.jmh.suite;

import java.util.Arrays;
import java.util.Collection;

/** Sums up times. */
public final class Timings {
    private Timings() {}

    public static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    public static double median(double[] seconds) {
        double[] sorted = Arrays.stream(seconds).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    static double total(Collection<Double> seconds) {
        return seconds.stream().mapToDouble(Double::doubleValue).sum();
    }

    static double geometricMean(Collection<Double> seconds) {
        return Math.exp(seconds.stream().mapToDouble(Math::log).average().orElseThrow());
    }
}
