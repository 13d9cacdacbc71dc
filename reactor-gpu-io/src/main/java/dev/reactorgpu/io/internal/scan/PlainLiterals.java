package dev.reactorgpu.io.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.io.internal.filter.Comparisons;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.Type;

/** Spells a filter's literals as a file stores them, which is what a bloom filter hashes. */
final class PlainLiterals {
    private PlainLiterals() {}

    /** Every way to store a value that equals the literal is among the result. It is empty if they are not known. */
    static List<byte[]> of(Binding column, Object literal) {
        ParquetField.Leaf leaf = column.node().leaf();
        ArrowType type = column.target().getType();
        if (!column.isExact() || leaf.calendar() != null) {
            return List.of();
        }
        return switch (type.getTypeID()) {
            case Utf8 -> List.of(((String) literal).getBytes(UTF_8));
            case Binary, FixedSizeBinary -> List.of((byte[]) literal);
            case FloatingPoint -> floats(((Number) literal).doubleValue(), leaf.type());
            // Writers disagree on how to extend a narrow unsigned integer.
            case Int ->
                type instanceof ArrowType.Int integer && !integer.getIsSigned() && integer.getBitWidth() < Integer.SIZE
                        ? List.of()
                        : integer(column, literal);
            case Decimal, Date, Timestamp -> integer(column, literal);
            default -> List.of();
        };
    }

    /** There are two zeroes, and too many NaNs. */
    private static List<byte[]> floats(double value, Type type) {
        if (Double.isNaN(value) || (type != Type.FLOAT && type != Type.DOUBLE)) {
            return List.of();
        }
        return (value == 0 ? List.of(0.0, -0.0) : List.of(value))
                .stream()
                        .map(number -> type == Type.FLOAT
                                ? littleEndian(Float.floatToRawIntBits(number.floatValue()), Float.BYTES)
                                : littleEndian(Double.doubleToRawLongBits(number), Double.BYTES))
                        .toList();
    }

    /** A literal that loses a fraction or high bits here equals no value, so any answer about it is safe. */
    private static List<byte[]> integer(Binding column, Object literal) {
        ParquetField.Leaf leaf = column.node().leaf();
        BigDecimal stored = Comparisons.asStored(column.target(), literal);
        if (stored == null) {
            return List.of();
        }
        BigInteger digits = stored.toBigInteger();
        return switch (leaf.type()) {
            case INT32, INT64 -> List.of(littleEndian(digits.longValue(), leaf.width()));
            case FIXED_LEN_BYTE_ARRAY -> List.of(bigEndian(digits, leaf.width()));
            default -> List.of();
        };
    }

    private static byte[] littleEndian(long bits, int width) {
        ByteBuffer bytes = ByteBuffer.allocate(width).order(ByteOrder.LITTLE_ENDIAN);
        return (width == Long.BYTES ? bytes.putLong(bits) : bytes.putInt((int) bits)).array();
    }

    private static byte[] bigEndian(BigInteger digits, int width) {
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = digits.shiftRight(Byte.SIZE * (width - 1 - i)).byteValue();
        }
        return bytes;
    }
}
