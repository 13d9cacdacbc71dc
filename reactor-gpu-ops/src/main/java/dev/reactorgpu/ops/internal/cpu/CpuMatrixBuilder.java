package dev.reactorgpu.ops.internal.cpu;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;

/** Turns lists into the rows of a matrix, for {@link VectorKernels#toMatrix}. */
final class CpuMatrixBuilder {
    private final VectorColumn column;
    private final ArrowBuf elements;
    private final int elementBytes;
    private final double[] vector;

    final HostMatrix matrix;
    final boolean[] usable;

    /** The lists must be a private copy, because usable vectors are scaled in them too. */
    CpuMatrixBuilder(HostColumn lists, VectorColumn column) {
        this.column = column;
        if (lists.child(0).nullCount() > 0) {
            throw column.nullElement();
        }
        Matrix.requireOneColumn(lists.length(), column.width());
        elements = lists.child(0).data();
        elementBytes = column.elementBytes();
        vector = new double[column.width()];
        matrix = new HostMatrix(lists.length(), vector.length, new float[lists.length() * vector.length]);
        usable = new boolean[lists.length()];
        for (int row = 0; row < usable.length; row++) {
            int length = lists.offset(row + 1) - lists.offset(row);
            if (length != 0 && length != vector.length) {
                throw column.wrongWidth(length);
            }
            usable[row] = length != 0 && convert(row, lists.offset(row));
        }
    }

    private boolean convert(int row, long start) {
        double largest = 0;
        for (int i = 0; i < vector.length; i++) {
            vector[i] = get(start + i);
            largest = Math.max(largest, Math.abs(vector[i]));
        }
        if (!Double.isFinite(largest) || largest == 0) {
            return largest == 0 && !column.unit();
        }
        // The squares of float64 could leave the range of a double.
        double shift = Math.scalb(1.0, -Math.getExponent(largest));
        double squares = 0;
        for (double value : vector) {
            squares += (value * shift) * (value * shift);
        }
        if (!column.unit() && Math.sqrt(squares) / shift > VectorColumn.LONGEST) {
            throw column.tooLong();
        }
        double factor = column.unit() ? 1 / Math.sqrt(squares) : 1 / shift;
        for (int i = 0; i < vector.length; i++) {
            double value = vector[i] * shift * factor;
            matrix.values()[row * vector.length + i] = (float) value;
            set(start + i, value);
        }
        return true;
    }

    private double get(long index) {
        return switch (elementBytes) {
            case 2 -> Float16.toFloat(elements.getShort(2 * index));
            case 4 -> elements.getFloat(4 * index);
            default -> elements.getDouble(8 * index);
        };
    }

    private void set(long index, double value) {
        switch (elementBytes) {
            case 2 -> elements.setShort(2 * index, Float16.toFloat16((float) value));
            case 4 -> elements.setFloat(4 * index, (float) value);
            default -> elements.setDouble(8 * index, value);
        }
    }
}
