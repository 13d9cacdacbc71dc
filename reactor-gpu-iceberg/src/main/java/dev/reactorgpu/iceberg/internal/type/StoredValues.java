package dev.reactorgpu.iceberg.internal.type;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Takes values in Iceberg's internal form, in which a date is a number of days and a timestamp a number of its units. */
public final class StoredValues {
    private StoredValues() {}

    /** The value as it lies in a column of this field, whose type may have been promoted since the value was written. */
    public static byte[] inMemory(Field field, Object value) {
        int width = Layout.of(field).width();
        if (width == 0) {
            return bytesOf(value);
        }
        BigInteger bits;
        if (field.getType() instanceof ArrowType.FloatingPoint) {
            Number number = (Number) value;
            bits = BigInteger.valueOf(
                    width == Float.BYTES
                            ? Float.floatToIntBits(number.floatValue())
                            : Double.doubleToLongBits(number.doubleValue()));
        } else if (value instanceof Boolean truth) {
            bits = truth ? BigInteger.ONE : BigInteger.ZERO;
        } else {
            bits = integer(value);
        }
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = bits.shiftRight(Byte.SIZE * i).byteValue();
        }
        return bytes;
    }

    /** An integer, or a decimal's digits. */
    public static BigInteger integer(Object value) {
        return value instanceof BigDecimal decimal
                ? decimal.unscaledValue()
                : BigInteger.valueOf(((Number) value).longValue());
    }

    /** The value as a constant of a plan. */
    public static Term.Literal literal(ValueType type, @Nullable Object value) {
        if (value == null) {
            return Term.Literal.nullOf(type);
        }
        return new Term.Literal(
                switch (type.kind()) {
                    case BOOL, DECIMAL -> value;
                    case FLOAT -> ((Number) value).doubleValue();
                    case STRING -> value.toString();
                    case BINARY -> new String(bytesOf(value), StandardCharsets.ISO_8859_1);
                    default -> ((Number) value).longValue();
                },
                type);
    }

    private static byte[] bytesOf(Object value) {
        if (value instanceof UUID id) {
            return UUIDUtil.convert(id);
        } else if (value instanceof ByteBuffer buffer) {
            return ByteBuffers.toByteArray(buffer);
        }
        return value instanceof byte[] bytes ? bytes : value.toString().getBytes(StandardCharsets.UTF_8);
    }
}
