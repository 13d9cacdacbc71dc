package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.error.GpuException;
import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Checked centroids, a row each.
 *
 * <p>For a unit vector x, |x - c|² = 1 - 2 (x·c - |c|² / 2), so the nearest centroid has the greatest x·c - |c|² / 2.
 *
 * @param halfSquares |c|² / 2 for each centroid
 */
public record CentroidMatrix(int count, int width, float[] values, float[] halfSquares) implements Serializable {
    public static CentroidMatrix of(List<float[]> vectors, String origin) {
        if (vectors.isEmpty()) {
            throw new GpuException("There are no rows in " + origin + ".");
        }
        int width = vectors.get(0).length;
        float[] values = new float[Math.multiplyExact(vectors.size(), width)];
        float[] halfSquares = new float[vectors.size()];
        for (int id = 0; id < vectors.size(); id++) {
            float[] vector = vectors.get(id);
            double squares = 0;
            for (float value : vector) {
                squares += (double) value * value;
            }
            halfSquares[id] = (float) (squares / 2);
            if (vector.length != width) {
                throw new GpuException("Row " + id + " of " + origin + " has " + vector.length
                        + " elements, but row 0 has " + width + ".");
            } else if (halfSquares[id] == 0 || !Float.isFinite(halfSquares[id])) {
                throw new GpuException("Row " + id + " of " + origin
                        + " is null, empty or zero, or has an element that is not a finite number.");
            }
            System.arraycopy(vector, 0, values, id * width, width);
        }
        return new CentroidMatrix(vectors.size(), width, values, halfSquares);
    }

    public GpuException wrongWidth(Field column, int length) {
        return new GpuException("Column \"" + column.getName() + "\" has a vector of " + length
                + " elements, but the centroids have " + width + ".");
    }

    public static GpuException nullElement(Field column) {
        return new GpuException("Column \"" + column.getName() + "\" has a vector with a null element.");
    }
}
