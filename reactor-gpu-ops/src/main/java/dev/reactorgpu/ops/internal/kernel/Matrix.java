package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.ValueType;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Borrows a batch whose first column holds vectors of float32, one after the other, each padded with zeros to its
 * {@link #stride}. In a table that column is binary, which a sort moves far faster than it does a list.
 *
 * @param type of that column
 */
public record Matrix(Batch batch, ValueType type, int rows, int width) {
    public static final ValueType TYPE = ValueType.of(ArrowType.Binary.INSTANCE);

    /** Takes a column of {@link #TYPE}. */
    public Matrix(Batch batch, int width) {
        this(batch, TYPE, batch.rows(), width);
    }

    /** The elements from the start of one row to the next. */
    public static int stride(int width) {
        return (int) Sizes.roundUp(width, 32);
    }

    public static long rowBytes(int width) {
        return (long) Float.BYTES * stride(width);
    }

    /** Fails in the way that has a step retried on halves of its table. */
    public static void requireOneColumn(int rows, int width) {
        if (rows * rowBytes(width) > Integer.MAX_VALUE) {
            throw new DeviceMemoryException(rows + " vectors of " + width + " elements do not fit 2 GiB.", null);
        }
    }
}
