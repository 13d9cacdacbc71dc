package dev.reactorgpu.internal.records;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.ToLongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Numbers, booleans, dates and times. */
public final class FixedEncoder implements ColumnEncoder {
    private final Field field;
    private final Layout layout;
    private final Writer writer;

    /** Throws an {@link ArithmeticException} for a value that does not fit. */
    private interface Writer {
        void write(Object value, ArrowBuf data, long at);
    }

    private FixedEncoder(Field field, Writer writer) {
        this.field = field;
        this.writer = writer;
        layout = Layout.of(field);
    }

    /** For a type of up to 8 bytes. The function throws an {@link ArithmeticException} for a value that does not fit. */
    public static ColumnEncoder of(Field field, ToLongFunction<Object> bits) {
        int width = Layout.of(field).width();
        return new FixedEncoder(field, (value, data, at) -> put(data, at, width, bits.applyAsLong(value)));
    }

    /** For a precision of up to 38. */
    public static ColumnEncoder decimal(Field field) {
        ArrowType.Decimal type = (ArrowType.Decimal) field.getType();
        int width = Layout.of(field).width();
        return new FixedEncoder(field, (value, data, at) -> {
            BigDecimal scaled = ((BigDecimal) value).setScale(type.getScale(), RoundingMode.UNNECESSARY);
            if (scaled.precision() > type.getPrecision()) {
                throw new ArithmeticException("Too many digits");
            }
            BigInteger unscaled = scaled.unscaledValue();
            put(data, at, Math.min(width, Long.BYTES), unscaled.longValue());
            if (width > Long.BYTES) {
                data.setLong(at + Long.BYTES, unscaled.shiftRight(Long.SIZE).longValue());
            }
        });
    }

    private static void put(ArrowBuf data, long at, int width, long bits) {
        switch (width) {
            case 1 -> data.setByte(at, (byte) bits);
            case 2 -> data.setShort(at, (short) bits);
            case 4 -> data.setInt(at, (int) bits);
            default -> data.setLong(at, bits);
        }
    }

    @Override
    public Field field() {
        return field;
    }

    @Override
    public long fixedBytes() {
        return layout.width();
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] values) {
        int width = layout.width();
        return MeasuredColumn.fixed(layout, values, data -> {
            for (int row = 0; row < values.length; row++) {
                Object value = values[row];
                try {
                    if (value == null) {
                        data.setZero((long) row * width, width);
                    } else {
                        writer.write(value, data, (long) row * width);
                    }
                } catch (ArithmeticException e) {
                    throw new GpuException(
                            "Column \"" + field.getName() + "\" is " + Types.describe(field) + ", which cannot hold "
                                    + value + ".",
                            e);
                }
            }
        });
    }
}
