package dev.reactorgpu.cli;

import dev.reactorgpu.ops.vector.KMeans;

/** How {@code dedup --clusters} finds its centroids. The benchmark of that command does the same. */
public final class SampledFit {
    private static final long ROWS_FOR_A_CLUSTER = 256;
    private static final long LEAST_ROWS = 100_000;

    private SampledFit() {}

    public static KMeans of(String vectorColumn, int clusters) {
        return KMeans.of(vectorColumn, clusters).sampleRows(Math.max(LEAST_ROWS, ROWS_FOR_A_CLUSTER * clusters));
    }
}
