package dev.reactorgpu.jmh.stream;

import dev.reactorgpu.jmh.job.NormalVectors;
import java.util.Random;
import java.util.stream.IntStream;

/** Centroids of unit length, and vectors around them that events take in turn. Each vector's nearest centroid is known. */
final class VectorPool {
    static final int WIDTH = 384;
    static final int CENTROIDS = 1000;

    /** The length of what is added to a centroid. The cosine with it is then about 0.55, and that with any other below 0.35. */
    private static final float NOISE = 1.5f;

    private final float[][] centroids;
    private final float[][] vectors;
    private final int[] nearest;

    VectorPool(int size) {
        centroids =
                IntStream.range(0, CENTROIDS).mapToObj(i -> direction(-1L - i)).toArray(float[][]::new);
        nearest = new Random(1).ints(size, 0, CENTROIDS).toArray();
        vectors = IntStream.range(0, size).parallel().mapToObj(this::around).toArray(float[][]::new);
    }

    private float[] around(int index) {
        float[] vector = direction(index);
        for (int i = 0; i < WIDTH; i++) {
            vector[i] = centroids[nearest[index]][i] + NOISE * vector[i];
        }
        return vector;
    }

    private static float[] direction(long seed) {
        float[] vector = new float[WIDTH];
        NormalVectors.fill(seed, vector);
        double squares = 0;
        for (float value : vector) {
            squares += value * value;
        }
        float scale = (float) (1 / Math.sqrt(squares));
        for (int i = 0; i < WIDTH; i++) {
            vector[i] *= scale;
        }
        return vector;
    }

    float[][] centroids() {
        return centroids;
    }

    float[] vector(long event) {
        return vectors[(int) (event % vectors.length)];
    }

    /** For each centroid, how many of these events are nearest to it. */
    long[] counts(long fromEvent, long toEvent) {
        long[] counts = new long[CENTROIDS];
        for (long event = fromEvent; event < toEvent; event++) {
            counts[nearest[(int) (event % nearest.length)]]++;
        }
        return counts;
    }
}
