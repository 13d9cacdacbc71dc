package dev.reactorgpu.ops.internal.cpu;

import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Scores pairs of vectors as {@link VectorKernels} defines it. */
final class PairScores {
    /** So many columns stay in the cache while the rows pass. */
    private static final int BLOCK = 256;

    private PairScores() {}

    interface Visitor {
        void visit(int row, int column, float score);
    }

    static void all(HostMatrix rows, HostMatrix columns, boolean dot, Visitor visitor) {
        inRanges(rows, columns, dot, row -> 0, row -> columns.rows(), visitor);
    }

    /** Each row meets the columns of its range in their order. */
    static void inRanges(
            HostMatrix rows,
            HostMatrix columns,
            boolean dot,
            IntUnaryOperator from,
            IntUnaryOperator to,
            Visitor visitor) {
        int width = rows.width();
        // With an array for each element, the inner loops run over columns, and the compiler vectorises them.
        float[][] transposed = new float[width][Math.min(BLOCK, columns.rows())];
        float[] sums = new float[BLOCK];
        for (int first = 0; first < columns.rows(); first += BLOCK) {
            int count = Math.min(BLOCK, columns.rows() - first);
            for (int element = 0; element < width; element++) {
                for (int i = 0; i < count; i++) {
                    transposed[element][i] = columns.values()[(first + i) * width + element];
                }
            }
            for (int row = 0; row < rows.rows(); row++) {
                int start = Math.max(0, from.applyAsInt(row) - first);
                int end = Math.min(count, to.applyAsInt(row) - first);
                if (start >= end) {
                    continue;
                }
                Arrays.fill(sums, start, end, 0);
                for (int i = 0; i < width; i++) {
                    add(sums, rows.values()[row * width + i], transposed[i], start, end, dot);
                }
                for (int i = start; i < end; i++) {
                    visitor.visit(row, first + i, dot ? sums[i] : 0 - sums[i] / 2);
                }
            }
        }
    }

    private static void add(float[] sums, float value, float[] others, int start, int end, boolean dot) {
        if (dot) {
            for (int i = start; i < end; i++) {
                sums[i] += value * others[i];
            }
        } else {
            for (int i = start; i < end; i++) {
                sums[i] += (value - others[i]) * (value - others[i]);
            }
        }
    }
}
