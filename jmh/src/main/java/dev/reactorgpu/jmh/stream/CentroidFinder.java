package dev.reactorgpu.jmh.stream;

import java.util.Arrays;
import java.util.List;

/**
 * Finds nearest centroids in plain Java. They have unit length, so the greatest dot product decides.
 *
 * <p>The JIT does not vectorise a sum of floats, so the inner loop runs over the centroids instead. A few of their dimensions stay in the
 * first-level cache while all events of a chunk pass.
 */
final class CentroidFinder {
    static final int CHUNK = 64;

    /** With more, the loop is too large for Java 17's JIT to vectorise, and several times slower. */
    private static final int DIMENSIONS_IN_PASS = 6;

    private static final ThreadLocal<float[][]> PRODUCTS =
            ThreadLocal.withInitial(() -> new float[CHUNK][VectorPool.CENTROIDS]);

    private final float[][] byDimension = new float[VectorPool.WIDTH][VectorPool.CENTROIDS];

    CentroidFinder(float[][] centroids) {
        for (int centroid = 0; centroid < centroids.length; centroid++) {
            for (int dimension = 0; dimension < VectorPool.WIDTH; dimension++) {
                byDimension[dimension][centroid] = centroids[centroid][dimension];
            }
        }
    }

    /** Takes at most {@link #CHUNK} events. */
    int[] nearest(List<Event> events) {
        float[][] products = PRODUCTS.get();
        int[] nearest = new int[events.size()];
        for (int first = 0; first < VectorPool.WIDTH; first += DIMENSIONS_IN_PASS) {
            for (int i = 0; i < nearest.length; i++) {
                add(products[i], events.get(i).vector(), first);
            }
        }
        for (int i = 0; i < nearest.length; i++) {
            nearest[i] = indexOfGreatest(products[i]);
            Arrays.fill(products[i], 0);
        }
        return nearest;
    }

    private void add(float[] sums, float[] vector, int first) {
        float[] c0 = byDimension[first];
        float[] c1 = byDimension[first + 1];
        float[] c2 = byDimension[first + 2];
        float[] c3 = byDimension[first + 3];
        float[] c4 = byDimension[first + 4];
        float[] c5 = byDimension[first + 5];
        float v0 = vector[first];
        float v1 = vector[first + 1];
        float v2 = vector[first + 2];
        float v3 = vector[first + 3];
        float v4 = vector[first + 4];
        float v5 = vector[first + 5];
        for (int i = 0; i < sums.length; i++) {
            float half = Math.fma(v2, c2[i], Math.fma(v1, c1[i], Math.fma(v0, c0[i], sums[i])));
            sums[i] = Math.fma(v5, c5[i], Math.fma(v4, c4[i], Math.fma(v3, c3[i], half)));
        }
    }

    private static int indexOfGreatest(float[] values) {
        int best = 0;
        float greatest = values[0];
        for (int i = 1; i < values.length; i++) {
            if (values[i] > greatest) {
                greatest = values[i];
                best = i;
            }
        }
        return best;
    }
}
