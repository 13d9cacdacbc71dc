package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Vectors of one width on the heap, one after the other. The values must not change. */
@SuppressWarnings("ArrayRecordComponent")
public record HostMatrix(int rows, int width, float[] values) implements Serializable {
    /** Reads the one column of a {@link Matrix}. */
    public static HostMatrix of(HostColumn column, int rows, int width) {
        float[] values = new float[Math.multiplyExact(rows, width)];
        for (int row = 0; row < rows; row++) {
            floats(column.data(), row, width).get(values, row * width, width);
        }
        return new HostMatrix(rows, width, values);
    }

    private static FloatBuffer floats(ArrowBuf data, int row, int width) {
        return Buffers.view(data, row * Matrix.rowBytes(width), Float.BYTES * width)
                .asFloatBuffer();
    }

    public float[] row(int row) {
        Objects.checkIndex(row, rows);
        return Arrays.copyOfRange(values, row * width, (row + 1) * width);
    }

    public HostMatrix slice(int from, int to) {
        return new HostMatrix(to - from, width, Arrays.copyOfRange(values, from * width, to * width));
    }

    public double squaredLength(int row) {
        double squares = 0;
        for (int i = row * width; i < (row + 1) * width; i++) {
            squares += (double) values[i] * values[i];
        }
        return squares;
    }

    /** Its size as a {@link Matrix}. */
    public long bytes() {
        return rows * Matrix.rowBytes(width);
    }

    /** Writes the rows as a {@link Matrix} has them, into memory that is zeroed. */
    public void copyTo(ArrowBuf target) {
        for (int row = 0; row < rows; row++) {
            floats(target, row, width).put(values, row * width, width);
        }
    }

    /** A column of {@link Matrix#TYPE}, which the caller owns. */
    public HostColumn toColumn(BufferAllocator allocator) {
        Matrix.requireOneColumn(rows, width);
        try (Owned owned = new Owned()) {
            ArrowBuf offsets = owned.add(Buffers.exact(allocator, Integer.BYTES * (rows + 1L)));
            for (long row = 0; row <= rows; row++) {
                offsets.setInt(Integer.BYTES * row, (int) (row * Matrix.rowBytes(width)));
            }
            ArrowBuf data = owned.add(Buffers.exact(allocator, bytes()));
            data.setZero(0, bytes());
            copyTo(data);
            return owned.handOver(
                    new HostColumn(Layout.BYTES, rows, 0, allocator.getEmpty(), offsets, data, List.of()));
        }
    }
}
