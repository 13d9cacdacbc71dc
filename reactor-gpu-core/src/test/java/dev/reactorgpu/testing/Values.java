package dev.reactorgpu.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Converts between Arrow vectors and plain values that compare with {@code equals}, through Arrow's own accessors.
 *
 * <p>Integers, times and float16 are a {@code Long} of their sign-extended bits, binary is a hexadecimal string, and a
 * list, a struct and a map entry are each a {@code List}.
 */
public final class Values {
    private Values() {}

    public static VectorSchemaRoot toArrow(Schema schema, List<List<Object>> rows, BufferAllocator allocator) {
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        root.allocateNew();
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < schema.getFields().size(); column++) {
                set(root.getVector(column), row, rows.get(row).get(column));
            }
        }
        root.setRowCount(rows.size());
        return root;
    }

    private static void set(FieldVector vector, int row, Object value) {
        if (value == null) {
            vector.setNull(row);
        } else if (vector instanceof BitVector bits) {
            bits.setSafe(row, (Boolean) value ? 1 : 0);
        } else if (vector instanceof Float4Vector floats) {
            floats.setSafe(row, (Float) value);
        } else if (vector instanceof Float8Vector doubles) {
            doubles.setSafe(row, (Double) value);
        } else if (vector instanceof DecimalVector decimals) {
            decimals.setSafe(row, (BigDecimal) value);
        } else if (vector instanceof Decimal256Vector decimals) {
            decimals.setSafe(row, (BigDecimal) value);
        } else if (vector instanceof VarCharVector text) {
            text.setSafe(row, ((String) value).getBytes(UTF_8));
        } else if (vector instanceof VarBinaryVector binary) {
            binary.setSafe(row, HexFormat.of().parseHex((String) value));
        } else if (vector instanceof FixedSizeBinaryVector binary) {
            binary.setSafe(row, HexFormat.of().parseHex((String) value));
        } else if (vector instanceof BaseFixedWidthVector fixed) {
            fixed.setIndexDefined(row);
            for (int i = 0; i < fixed.getTypeWidth(); i++) {
                fixed.getDataBuffer().setByte((long) row * fixed.getTypeWidth() + i, (byte)
                        (((Number) value).longValue() >> (8 * i)));
            }
        } else if (vector instanceof ListVector list) {
            List<?> elements = (List<?>) value;
            int start = list.startNewValue(row);
            for (int i = 0; i < elements.size(); i++) {
                set(list.getDataVector(), start + i, elements.get(i));
            }
            list.endValue(row, elements.size());
        } else {
            ((StructVector) vector).setIndexDefined(row);
            for (int i = 0; i < ((List<?>) value).size(); i++) {
                set(vector.getChildrenFromFields().get(i), row, ((List<?>) value).get(i));
            }
        }
    }

    public static List<List<Object>> fromArrow(VectorSchemaRoot root) {
        return IntStream.range(0, root.getRowCount())
                .mapToObj(row -> getAll(root.getFieldVectors(), row))
                .toList();
    }

    private static List<Object> getAll(List<FieldVector> vectors, int row) {
        return vectors.stream().map(vector -> get(vector, row)).toList();
    }

    private static Object get(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        } else if (vector instanceof ListVector list) {
            return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
                    .mapToObj(i -> get(list.getDataVector(), i))
                    .toList();
        }
        return switch (vector.getMinorType()) {
            case STRUCT -> getAll(vector.getChildrenFromFields(), row);
            case BIT, FLOAT4, FLOAT8, DECIMAL, DECIMAL256 -> vector.getObject(row);
            case VARCHAR -> vector.getObject(row).toString();
            case VARBINARY, FIXEDSIZEBINARY -> HexFormat.of().formatHex((byte[]) vector.getObject(row));
            default -> {
                int width = ((BaseFixedWidthVector) vector).getTypeWidth();
                long bits = 0;
                for (int i = width - 1; i >= 0; i--) {
                    byte next = vector.getDataBuffer().getByte((long) row * width + i);
                    bits = i == width - 1 ? next : bits << 8 | (next & 0xFF);
                }
                yield bits;
            }
        };
    }
}
