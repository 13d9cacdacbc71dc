package dev.reactorgpu.jmh.job;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Lengths and distances in double precision, to check answers with. */
public final class Geometry {
    private Geometry() {}

    /** Scales the vector in place. */
    public static float[] unit(float[] vector) {
        double length = distance(vector, new float[vector.length]);
        IntStream.range(0, vector.length).forEach(i -> vector[i] = (float) (vector[i] / length));
        return vector;
    }

    public static double distance(float[] a, float[] b) {
        double squares = 0;
        for (int i = 0; i < a.length; i++) {
            squares += ((double) a[i] - b[i]) * ((double) a[i] - b[i]);
        }
        return Math.sqrt(squares);
    }

    public static double leastDistance(float[] vector, float[][] others) {
        return Arrays.stream(others)
                .mapToDouble(other -> distance(vector, other))
                .min()
                .orElseThrow();
    }
}
