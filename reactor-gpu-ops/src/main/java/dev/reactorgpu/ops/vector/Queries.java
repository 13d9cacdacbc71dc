package dev.reactorgpu.ops.vector;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import java.util.List;
import reactor.core.publisher.Mono;

/** The vectors that a {@link VectorSearch} looks for. A query's position is its number. Immutable. */
public final class Queries {
    private final HostMatrix matrix;
    private final String origin;

    private Queries(HostMatrix matrix, String origin) {
        this.matrix = matrix;
        this.origin = origin;
    }

    /** Copies the vectors, which must have one width and be finite. */
    public static Queries of(float[]... vectors) {
        return new Queries(VectorLists.matrix(List.of(vectors), "the queries"), "the queries");
    }

    /** Reads them as {@link Centroids#read} does. */
    public static Mono<Queries> read(ParquetSource source, GpuContext gpu) {
        return VectorLists.read(source, gpu).map(matrix -> new Queries(matrix, source.toString()));
    }

    public int count() {
        return matrix.rows();
    }

    public int width() {
        return matrix.width();
    }

    HostMatrix asGiven() {
        for (int row = 0; row < count(); row++) {
            if (Math.sqrt(matrix.squaredLength(row)) > VectorColumn.LONGEST) {
                throw VectorLists.bad(row, origin, "is longer than " + VectorColumn.LONGEST);
            }
        }
        return matrix;
    }

    HostMatrix withUnitLength() {
        float[] values = new float[matrix.values().length];
        for (int row = 0; row < count(); row++) {
            double length = Math.sqrt(matrix.squaredLength(row));
            if (length == 0) {
                throw VectorLists.bad(row, origin, "is zero, and so has no cosine with anything");
            }
            for (int i = row * width(); i < (row + 1) * width(); i++) {
                values[i] = (float) (matrix.values()[i] / length);
            }
        }
        return new HostMatrix(count(), width(), values);
    }

    @Override
    public String toString() {
        return "Queries[" + count() + " of width " + width() + "]";
    }
}
