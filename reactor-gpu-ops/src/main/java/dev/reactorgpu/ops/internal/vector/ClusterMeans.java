package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The end of one round of k-means: the mean and the inertia of each cluster, from its sums. */
public final class ClusterMeans {
    /** Below this mean squared distance, a cluster's rows are as good as equal. */
    private static final double LEAST_SPREAD = 1e-6;

    /** How far apart the halves of a split cluster start, in parts of its radius. */
    private static final double SPLIT = 0.01;

    private final int width;
    private final float[] values;
    private final long[] counts;
    private final double[] inertias;

    /** Adds up what {@link VectorKernels#addToClusters} wrote for parts of the rows. A cluster keeps its centroid if it is empty or its mean is zero. */
    public ClusterMeans(List<HostColumn> sums, HostMatrix previous) {
        width = previous.width();
        values = previous.values().clone();
        counts = new long[previous.rows()];
        inertias = new double[previous.rows()];
        long[] own = new long[Matrix.stride(width) + 1];
        for (int cluster = 0; cluster < counts.length; cluster++) {
            Arrays.fill(own, 0);
            for (HostColumn part : sums) {
                LongBuffer more = Buffers.view(
                                part.data(), (long) Long.BYTES * own.length * cluster, Long.BYTES * own.length)
                        .asLongBuffer();
                for (int i = 0; i < own.length; i++) {
                    own[i] += more.get(i);
                }
            }
            counts[cluster] = own[own.length - 1];
            double scale = 1.0 / VectorKernels.ONE / Math.max(1, counts[cluster]);
            double squares = 0;
            for (int i = 0; i < width; i++) {
                squares += (own[i] * scale) * (own[i] * scale);
            }
            for (int i = 0; i < width && squares > 0; i++) {
                values[cluster * width + i] = (float) (own[i] * scale);
            }
            // Unit vectors lie at a mean squared distance of 1 - |m|^2 from their mean m.
            inertias[cluster] = counts[cluster] * Math.max(0, 1 - squares);
        }
    }

    double inertia() {
        return DoubleStream.of(inertias).sum();
    }

    HostMatrix centroids() {
        return new HostMatrix(counts.length, width, values);
    }

    /** Gives each empty cluster half of one with much inertia. Returns whether any moved. */
    boolean reseed(SplittableRandom random) {
        int[] empty = IntStream.range(0, counts.length)
                .filter(cluster -> counts[cluster] == 0)
                .toArray();
        if (empty.length == 0) {
            return false;
        }
        List<Integer> donors = IntStream.range(0, counts.length)
                .filter(cluster -> counts[cluster] > 1 && inertias[cluster] > LEAST_SPREAD * counts[cluster])
                .boxed()
                .sorted(Comparator.comparingDouble(cluster -> -inertias[cluster]))
                .limit(empty.length)
                .toList();
        for (int i = 0; i < donors.size(); i++) {
            int donor = donors.get(i);
            double step = SPLIT * Math.sqrt(inertias[donor] / counts[donor] / width);
            for (int element = 0; element < width; element++) {
                float shift = (float) (step * random.nextGaussian());
                values[empty[i] * width + element] = values[donor * width + element] + shift;
                values[donor * width + element] -= shift;
            }
        }
        return !donors.isEmpty();
    }
}
