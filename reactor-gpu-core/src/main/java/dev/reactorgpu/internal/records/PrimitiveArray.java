package dev.reactorgpu.internal.records;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The arrays that are lists of numbers or booleans, and their bulk copies. A {@code byte[]} is a binary value instead. */
public enum PrimitiveArray {
    BOOLEANS(boolean[].class, ArrowType.Bool.INSTANCE, 1),
    CHARS(char[].class, new ArrowType.Int(16, false), 2),
    SHORTS(short[].class, new ArrowType.Int(16, true), 2),
    INTS(int[].class, new ArrowType.Int(32, true), 4),
    LONGS(long[].class, new ArrowType.Int(64, true), 8),
    FLOATS(float[].class, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE), 4),
    DOUBLES(double[].class, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE), 8);

    final Class<?> type;

    @SuppressWarnings("ImmutableEnumChecker") // Arrow's types are immutable, but not marked so.
    final ArrowType element;

    final int width;

    PrimitiveArray(Class<?> type, ArrowType element, int width) {
        this.type = type;
        this.element = element;
        this.width = width;
    }

    /** Returns null for any other class. */
    public static @Nullable PrimitiveArray of(Class<?> type) {
        for (PrimitiveArray kind : values()) {
            if (kind.type == type) {
                return kind;
            }
        }
        return null;
    }

    int length(Object array) {
        return switch (this) {
            case BOOLEANS -> ((boolean[]) array).length;
            case CHARS -> ((char[]) array).length;
            case SHORTS -> ((short[]) array).length;
            case INTS -> ((int[]) array).length;
            case LONGS -> ((long[]) array).length;
            case FLOATS -> ((float[]) array).length;
            case DOUBLES -> ((double[]) array).length;
        };
    }

    void write(Object array, ByteBuffer target) {
        switch (this) {
            case BOOLEANS -> {
                for (boolean value : (boolean[]) array) {
                    target.put((byte) (value ? 1 : 0));
                }
            }
            case CHARS -> target.asCharBuffer().put((char[]) array);
            case SHORTS -> target.asShortBuffer().put((short[]) array);
            case INTS -> target.asIntBuffer().put((int[]) array);
            case LONGS -> target.asLongBuffer().put((long[]) array);
            case FLOATS -> target.asFloatBuffer().put((float[]) array);
            case DOUBLES -> target.asDoubleBuffer().put((double[]) array);
        }
    }

    /** Fills the array. */
    void read(ByteBuffer source, Object array) {
        switch (this) {
            case BOOLEANS -> {
                boolean[] values = (boolean[]) array;
                for (int i = 0; i < values.length; i++) {
                    values[i] = source.get() != 0;
                }
            }
            case CHARS -> source.asCharBuffer().get((char[]) array);
            case SHORTS -> source.asShortBuffer().get((short[]) array);
            case INTS -> source.asIntBuffer().get((int[]) array);
            case LONGS -> source.asLongBuffer().get((long[]) array);
            case FLOATS -> source.asFloatBuffer().get((float[]) array);
            case DOUBLES -> source.asDoubleBuffer().get((double[]) array);
        }
    }

    Object create(int length) {
        return switch (this) {
            case BOOLEANS -> new boolean[length];
            case CHARS -> new char[length];
            case SHORTS -> new short[length];
            case INTS -> new int[length];
            case LONGS -> new long[length];
            case FLOATS -> new float[length];
            case DOUBLES -> new double[length];
        };
    }
}
