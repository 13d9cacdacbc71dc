package dev.reactorgpu.jmh.job;

import java.nio.file.Path;

/** Vectors whose values follow from their row's number, so that any thread can make any of them again. */
public interface RowVectors {
    void fill(long row, float[] vector);

    /**
     * Writes the vector job's files with these vectors, on all cores. The column {@code embedding} has them in the order of
     * the files' paths, and {@code id} has {@code doc-} and the row's number in 12 digits.
     */
    default void write(Path folder, long rows, int width) {
        new VectorWorkload(rows, width, 1000, false, 0, 0, false).generate(folder, this);
    }
}
