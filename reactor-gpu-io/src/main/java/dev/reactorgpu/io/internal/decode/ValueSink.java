package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.format.LegacyCalendar;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Decimals;
import dev.reactorgpu.io.internal.value.Malformed;
import java.math.BigInteger;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Appends values in their plain Parquet form to a column, in the type that the output wants. */
public final class ValueSink {
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final long MICROS_IN_DAY = 86_400_000_000L;

    private final ColumnBuilder column;
    private final int width;
    /** Null where the plain form is already the column's. */
    private final @Nullable Converter converter;

    private interface Converter {
        void append(byte[] bytes, int offset, int length);
    }

    public ValueSink(Binding leaf, ColumnBuilder column) {
        this.column = column;
        this.width = leaf.node().leaf().width();
        this.converter = leaf.standIn()
                ? (bytes, offset, length) -> {}
                : converter(leaf.node(), leaf.target().getType());
    }

    /** Appends values of the physical type's fixed width. */
    void appendAll(byte[] bytes, int offset, int count) {
        if (converter == null && column.layout().width() > 0) {
            column.data().append(bytes, offset, count * width);
            column.endRows(count);
            return;
        }
        for (int i = 0; i < count; i++) {
            append(bytes, offset + i * width, width);
        }
    }

    public void append(byte[] bytes, int offset, int length) {
        Malformed.unless(width == 0 || length == width, "a value has the wrong length");
        if (converter == null) {
            column.appendBytes(bytes, offset, length);
        } else {
            converter.append(bytes, offset, length);
        }
    }

    private @Nullable Converter converter(ParquetField node, ArrowType target) {
        ArrowType source = node.field().getType();
        Type physical = node.leaf().type();
        LegacyCalendar calendar = node.leaf().calendar();
        if (source instanceof ArrowType.Null) {
            return (bytes, offset, length) -> column.appendNull();
        } else if (source instanceof ArrowType.Decimal from && target instanceof ArrowType.Decimal to) {
            return decimals(physical == Type.INT32 || physical == Type.INT64, to.getScale() - from.getScale());
        } else if (source instanceof ArrowType.Timestamp from && target instanceof ArrowType.Timestamp to) {
            long factor = Types.unitsPerSecond(to.getUnit()) / Types.unitsPerSecond(from.getUnit());
            return physical == Type.INT64 && factor == 1 && calendar == null
                    ? null
                    : timestamps(
                            physical, factor, calendar == null ? LongUnaryOperator.identity() : calendar.converter());
        } else if (calendar != null) {
            LongUnaryOperator toIso = calendar.converter();
            return (bytes, offset, length) -> column.appendLong(toIso.applyAsLong(integer(bytes, offset, length)));
        } else if (source.equals(target)
                && (column.layout().width() == width || column.layout().hasOffsets())) {
            return null;
        } else if (source instanceof ArrowType.Int from) {
            long mask = from.getIsSigned() ? -1 : -1L >>> (64 - from.getBitWidth());
            return target instanceof ArrowType.Int
                    ? (bytes, offset, length) -> column.appendLong(integer(bytes, offset, length) & mask)
                    : (bytes, offset, length) -> appendFloating((double) (integer(bytes, offset, length) & mask));
        }
        return (bytes, offset, length) -> {
            long bits = integer(bytes, offset, length);
            appendFloating(length == 2 ? Float16.toFloat((short) bits) : Float.intBitsToFloat((int) bits));
        };
    }

    private void appendFloating(double value) {
        column.appendLong(
                column.layout().width() == 4
                        ? Float.floatToRawIntBits((float) value)
                        : Double.doubleToRawLongBits(value));
    }

    private Converter timestamps(Type physical, long factor, LongUnaryOperator toIso) {
        return (bytes, offset, length) -> {
            long value = integer(bytes, offset, 8);
            if (physical == Type.INT96) {
                // Spark lets this sum wrap for dates near the limit of a long, and wrapping back restores them.
                value = (integer(bytes, offset + 8, 4) - JULIAN_DAY_OF_EPOCH) * MICROS_IN_DAY + value / 1000;
            }
            value = toIso.applyAsLong(value);
            if (Math.multiplyHigh(value, factor) != (value * factor) >> 63) {
                throw new GpuException("a timestamp is out of range for the finer unit of the other files.");
            }
            column.appendLong(value * factor);
        };
    }

    private @Nullable Converter decimals(boolean littleEndian, int moreDigits) {
        int targetWidth = column.layout().width();
        if (littleEndian && moreDigits == 0 && targetWidth == width) {
            return null;
        }
        BigInteger factor = BigInteger.TEN.pow(moreDigits);
        return (bytes, offset, length) -> {
            Malformed.unless(length > 0, "a decimal has no bytes");
            BigInteger value = littleEndian
                    ? BigInteger.valueOf(integer(bytes, offset, length))
                    : new BigInteger(bytes, offset, length);
            Decimals.append(moreDigits == 0 ? value : value.multiply(factor), column);
        };
    }

    /** A little-endian integer of up to 8 bytes, sign-extended. */
    private static long integer(byte[] bytes, int offset, int length) {
        long value = bytes[offset + length - 1];
        for (int i = length - 2; i >= 0; i--) {
            value = (value << 8) | (bytes[offset + i] & 0xFF);
        }
        return value;
    }
}
