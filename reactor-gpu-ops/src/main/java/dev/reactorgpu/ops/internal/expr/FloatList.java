package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;
import org.jspecify.annotations.Nullable;

/** A list of floats that is a literal or was computed on the host. Each element is exactly a value of the list's type. Immutable. */
public final class FloatList implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MOST_SHOWN = 8;
    private static final int HALF_FRACTION_BITS = 10;
    private static final int HALF_MIN_EXPONENT = -14;
    private static final double HALF_MAX_VALUE = 65_504;
    private static final short HALF_NAN = 0x7e00;

    private final double[] elements;
    private final BitSet nulls;

    private FloatList(double[] elements, BitSet nulls) {
        this.elements = elements;
        this.nulls = nulls;
    }

    public static FloatList copyOf(double[] elements) {
        return new FloatList(elements.clone(), new BitSet());
    }

    public static FloatList copyOf(float[] elements) {
        return new FloatList(
                IntStream.range(0, elements.length)
                        .mapToDouble(i -> elements[i])
                        .toArray(),
                new BitSet());
    }

    /** Takes a value of a list of floats in either of the forms that {@link Values} describes. */
    public static FloatList from(Object value) {
        if (value instanceof FloatList list) {
            return list;
        }
        Values.Cell cell = (Values.Cell) value;
        HostColumn stored = cell.column().child(0);
        ArrowBuf data = stored.data();
        int width = stored.layout().width();
        int start = cell.column().offset(cell.row());
        double[] elements = new double[cell.column().offset(cell.row() + 1) - start];
        BitSet nulls = new BitSet(0);
        for (int i = 0; i < elements.length; i++) {
            long at = (long) width * (start + i);
            if (stored.isNull(start + i)) {
                nulls.set(i);
            } else if (width == 2) {
                elements[i] = Float16.toFloat(data.getShort(at));
            } else {
                elements[i] = width == 4 ? data.getFloat(at) : data.getDouble(at);
            }
        }
        return new FloatList(elements, nulls);
    }

    public int size() {
        return elements.length;
    }

    /** Arbitrary for a null element. */
    public double get(int index) {
        return elements[index];
    }

    public boolean hasNulls() {
        return !nulls.isEmpty();
    }

    /** Applies the function to each element, and rounds the result to the float type. Nulls stay. */
    public FloatList map(DoubleUnaryOperator function, ValueType element) {
        double[] mapped = new double[elements.length];
        for (int i = 0; i < mapped.length; i++) {
            double value = function.applyAsDouble(elements[i]);
            mapped[i] = element.width() == 2 ? nearestHalf(value) : element.width() == 4 ? (float) value : value;
        }
        return new FloatList(mapped, nulls);
    }

    /** The way through float32 would round twice. */
    private static double nearestHalf(double value) {
        double spacing = Math.scalb(1.0, Math.max(Math.getExponent(value), HALF_MIN_EXPONENT) - HALF_FRACTION_BITS);
        double rounded = Math.rint(value / spacing) * spacing;
        return Math.abs(rounded) > HALF_MAX_VALUE ? rounded * Double.POSITIVE_INFINITY : rounded;
    }

    /** Appends a row to a column of the list's type. */
    public void appendTo(ColumnBuilder lists) {
        ColumnBuilder stored = lists.child(0);
        int width = stored.layout().width();
        for (int i = 0; i < elements.length; i++) {
            double value = elements[i];
            if (nulls.get(i)) {
                stored.appendNull();
            } else if (width == 2) {
                stored.appendLong(Double.isNaN(value) ? HALF_NAN : Float16.toFloat16((float) value));
            } else {
                stored.appendLong(width == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value));
            }
        }
        lists.endRow();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FloatList list && Arrays.equals(elements, list.elements) && nulls.equals(list.nulls);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(elements);
    }

    /** A long list shows only its first elements, so that plans and errors stay readable. */
    @Override
    public String toString() {
        return IntStream.range(0, Math.min(size(), MOST_SHOWN))
                .mapToObj(i -> nulls.get(i) ? "null" : shortest(elements[i]))
                .collect(Collectors.joining(
                        ", ", "[", size() > MOST_SHOWN ? ", and " + (size() - MOST_SHOWN) + " more]" : "]"));
    }

    private static String shortest(double value) {
        return (float) value == value ? Float.toString((float) value) : Double.toString(value);
    }
}
