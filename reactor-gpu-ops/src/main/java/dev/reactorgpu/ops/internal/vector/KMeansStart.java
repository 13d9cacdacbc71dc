package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.operator.Columns;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Greedy k-means++: each centre is the best of a few rows, drawn with the probability of their squared distance from the
 * centres so far.
 *
 * <p>One pass over the rows serves many centres. It draws many candidates, and lists the rows that each would bring closer.
 * The host then chooses from those lists, and rejects a candidate by as much as its distance has shrunk since the draw, which
 * leaves the probabilities as if it had been drawn only then.
 */
final class KMeansStart {
    /** The room for pairs of a row and a candidate, for each row. One candidate alone always fits. */
    static final int PAIRS_FOR_ROW = 16;

    private static final int MOST_CANDIDATES = 8192;

    /** A row's weight is half its squared distance. This is more than any. */
    private static final float FAR = 4;

    private final Columns rows;
    private final int width;
    private final SplittableRandom random;
    private final int trials;
    private final float[] weights;
    private final RowRanges centres = new RowRanges();
    private double total;

    private KMeansStart(Columns rows, int width, int clusters, long seed) {
        this.rows = rows;
        this.width = width;
        random = new SplittableRandom(seed);
        trials = 2 + (int) Math.log(clusters);
        weights = new float[rows.rows()];
        Arrays.fill(weights, FAR);
    }

    /** Chooses among a matrix's unit vectors. Some are repeated if there are too few distinct ones. */
    static HostMatrix choose(Columns rows, int width, int clusters, long seed) {
        KMeansStart start = new KMeansStart(rows, width, clusters, seed);
        int candidates = 1;
        while (start.centres.rows() < clusters) {
            long most = Math.min(
                    MOST_CANDIDATES,
                    start.trials * Math.min(start.centres.rows(), 2 * (clusters - start.centres.rows())));
            int count = (int) Sizes.clamp(candidates, 1, Math.max(1, most));
            candidates = start.pass(count, clusters) ? Math.max(start.trials, 2 * count) : count / 2;
        }
        try (HostTable host = rows.take(start.centres).download()) {
            return HostMatrix.of(host.column(0), clusters, width);
        }
    }

    /** The rows that each candidate would bring closer, with their new weights. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Gains(int[] starts, int[] rows, float[] weights) {
        static Gains of(int[] pairs, int candidates) {
            int[] starts = new int[candidates + 1];
            for (int i = 0; i < pairs.length; i += 3) {
                starts[pairs[i + 1] + 1]++;
            }
            Arrays.parallelPrefix(starts, Integer::sum);
            Gains gains = new Gains(starts, new int[pairs.length / 3], new float[pairs.length / 3]);
            int[] next = starts.clone();
            for (int i = 0; i < pairs.length; i += 3) {
                int at = next[pairs[i + 1]]++;
                gains.rows[at] = pairs[i];
                gains.weights[at] = -Float.intBitsToFloat(pairs[i + 2]);
            }
            return gains;
        }
    }

    /** Returns false if the pairs of so many candidates do not fit. */
    private boolean pass(int count, int clusters) {
        int[] drawn = draw(count);
        if (total == 0) {
            while (centres.rows() < clusters) {
                centres.add(0, 1);
            }
            return true;
        }
        float[] floors = new float[weights.length];
        for (int row = 0; row < floors.length; row++) {
            floors[row] = -weights[row];
        }
        int[] pairs = closer(drawn, floors);
        if (pairs == null) {
            return false;
        }
        Gains gains = Gains.of(pairs, count);
        int tried = 0;
        int best = 0;
        long bestGain = -1;
        for (int i = 0; i < count && centres.rows() < clusters; i++) {
            if (random.nextDouble() * -floors[drawn[i]] >= weights[drawn[i]]) {
                continue;
            }
            long gain = gain(gains, i);
            if (gain > bestGain) {
                best = i;
                bestGain = gain;
            }
            if (++tried == Math.min(trials, count)) {
                add(drawn[best], gains, best);
                tried = 0;
                bestGain = -1;
            }
        }
        return true;
    }

    private int[] draw(int count) {
        double[] sums = new double[weights.length];
        total = 0;
        for (int row = 0; row < sums.length; row++) {
            total += weights[row];
            sums[row] = total;
        }
        return IntStream.range(0, count)
                .map(i -> firstAbove(sums, random.nextDouble() * total))
                .toArray();
    }

    private static int firstAbove(double[] sums, double value) {
        int found = Arrays.binarySearch(sums, Math.nextUp(value));
        return Math.min(sums.length - 1, found < 0 ? -found - 1 : found);
    }

    private int @Nullable [] closer(int[] drawn, float[] floors) {
        RowRanges candidates = new RowRanges();
        IntStream.of(drawn).forEach(row -> candidates.add(row, row + 1));
        try (Batch batch = rows.step().backend().take(rows.batch(), candidates)) {
            return rows.step()
                    .kernels()
                    .vectors()
                    .closer(
                            new Matrix(rows.batch(), width),
                            new Matrix(batch, width),
                            floors,
                            PAIRS_FOR_ROW * rows.rows());
        }
    }

    /** In fixed point, because the pairs come in any order. */
    private long gain(Gains gains, int candidate) {
        long gain = 0;
        for (int i = gains.starts[candidate]; i < gains.starts[candidate + 1]; i++) {
            gain += (long) (Math.max(0, weights[gains.rows[i]] - gains.weights[i]) * 0x1p32);
        }
        return gain;
    }

    private void add(int row, Gains gains, int candidate) {
        centres.add(row, row + 1);
        for (int i = gains.starts[candidate]; i < gains.starts[candidate + 1]; i++) {
            weights[gains.rows[i]] = Math.min(weights[gains.rows[i]], gains.weights[i]);
        }
    }
}
