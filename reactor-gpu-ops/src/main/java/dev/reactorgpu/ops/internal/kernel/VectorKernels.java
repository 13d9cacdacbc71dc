package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.util.Sizes;
import org.jspecify.annotations.Nullable;

/**
 * Compares vectors, under the same terms as {@link Kernels}. The rows of the second matrix are called columns. Scores are
 * float32, the greatest is the best, and the first column wins a tie. Unless a method says otherwise, the score is minus
 * half the squared distance, which for unit vectors is their cosine less 1.
 *
 * <p>A method's scratch is at most the size of its matrices and {@link #LEAST_SCRATCH}.
 */
public interface VectorKernels {
    long LEAST_SCRATCH = 2 * Sizes.MIB;

    /** The greatest {@code k} of {@link #top}. */
    int MOST_MATCHES = 1000;

    /** What stands for 1 in {@link #addToClusters}. Integer sums do not depend on the order of the rows. */
    int ONE = 1 << 28;

    /** The most elements that a row of the one list column has. */
    int longest(Batch lists);

    /**
     * Gives a {@link Matrix}, and a bool column that says which vectors can be used. The others become zeros: those that are
     * null or empty, have a NaN or an infinity, or are zero and were to be scaled.
     *
     * @param withLists whether a third column has the lists, with the usable ones scaled
     */
    Batch toMatrix(Batch lists, VectorColumn column, boolean withLists);

    /** For each row, the int32 number of the nearest column and its score. A row of zeros gets -1 and minus infinity. */
    Batch nearest(Matrix rows, Matrix columns);

    /** The same among the rows from each row's start up to itself. The starts never fall. */
    Batch nearestEarlier(Matrix rows, int[] starts);

    /** For the first column of {@link #nearest}: the same numbers, the distance and the cosine distance, or nulls for -1. */
    Batch distances(Matrix rows, Matrix columns, Batch nearest);

    /**
     * The row, the column and the score's bits of each pair whose score is above the row's floor, in any order. Returns null
     * if there are more pairs than the capacity.
     */
    int @Nullable [] closer(Matrix rows, Matrix columns, float[] floors, int capacity);

    /**
     * For each row in turn, the int32 sources and the scores of its {@code k} best matches, best first.
     *
     * @param earlier null, or equally many scores for each row, best first, which win ties. A source is a position among
     *     those, followed by the columns. With the columns, each row must have at least {@code k}
     * @param dot whether the score is the dot product
     */
    Batch top(Matrix rows, Matrix columns, @Nullable Batch earlier, int k, boolean dot);

    /** An int64 column of zeros for {@link #addToClusters}. */
    Batch emptySums(int length);

    /**
     * Adds each unit vector to its cluster's sums in place. A cluster has one for each element of the stride, and then its
     * count. Several streams may do so at once. Nothing is allocated after the first change, so the step may be retried.
     */
    void addToClusters(Matrix rows, Batch nearest, Batch sums);
}
