package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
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

    /** Takes a value of a list of floats in any of the forms that {@link Values} describes. */
    public static FloatList from(Object value) {
        if (value instanceof FloatList list) {
            return list;
        }
        return value instanceof Values.Cell cell ? stored(cell) : computed(Values.parts(value));
    }

    private static FloatList stored(Values.Cell cell) {
        HostColumn stored = cell.column().child(0);
        int start = cell.column().offset(cell.row());
        double[] elements = new double[cell.column().offset(cell.row() + 1) - start];
        BitSet nulls = new BitSet(0);
        for (int i = 0; i < elements.length; i++) {
            if (stored.isNull(start + i)) {
                nulls.set(i);
            } else {
                elements[i] = read(stored, start + i);
            }
        }
        return new FloatList(elements, nulls);
    }

    private static FloatList computed(List<@Nullable Object> parts) {
        double[] elements = new double[parts.size()];
        BitSet nulls = new BitSet(0);
        for (int i = 0; i < elements.length; i++) {
            Object part = parts.get(i);
            if (part == null) {
                nulls.set(i);
            } else {
                elements[i] = part instanceof Values.Cell half ? read(half.column(), half.row()) : (Double) part;
            }
        }
        return new FloatList(elements, nulls);
    }

    private static double read(HostColumn floats, int row) {
        ArrowBuf data = floats.data();
        return switch (floats.layout().width()) {
            case 2 -> Float16.toFloat(data.getShort(2L * row));
            case 4 -> data.getFloat(4L * row);
            default -> data.getDouble(8L * row);
        };
    }

    public int size() {
        return elements.length;
    }

    /** Arbitrary for a null element. */
    public double get(int index) {
        return elements[index];
    }

    public boolean isNull(int index) {
        return nulls.get(index);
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
        for (int i = 0; i < elements.length; i++) {
            if (nulls.get(i)) {
                stored.appendNull();
            } else {
                append(elements[i], stored);
            }
        }
        lists.endRow();
    }

    /** Appends a value of the column's float type. */
    public static void append(double value, ColumnBuilder floats) {
        floats.appendLong(
                switch (floats.layout().width()) {
                    case 2 -> Double.isNaN(value) ? HALF_NAN : Float16.toFloat16((float) value);
                    case 4 -> Float.floatToRawIntBits((float) value);
                    default -> Double.doubleToRawLongBits(value);
                });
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
