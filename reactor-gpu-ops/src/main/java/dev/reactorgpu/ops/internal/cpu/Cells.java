package dev.reactorgpu.ops.internal.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Reads and writes the values of host columns, in the form that {@link Values} describes. */
public final class Cells {
    private Cells() {}

    public static Values.Reader reader(HostColumn column, ValueType type) {
        int scale = type.scale();
        long mask = type.isUnsigned() ? -1L >>> (64 - 8 * type.width()) : -1L;
        Values.Reader value = switch (type.kind()) {
            case BOOL -> row -> column.getLong(row) != 0;
            case FLOAT ->
                type.width() == 4
                        ? row -> (double) column.data().getFloat(4L * row)
                        : row -> column.data().getDouble(8L * row);
            case DECIMAL ->
                type.width() == 16
                        ? row -> wide(column.data(), 16L * row, scale)
                        : row -> BigDecimal.valueOf(column.getLong(row), scale);
            case STRING -> row -> new String(column.getBytes(row), UTF_8);
            case BINARY -> row -> new String(column.getBytes(row), StandardCharsets.ISO_8859_1);
            case NULL, LIST, STRUCT, OPAQUE -> {
                List<Values.Reader> children = IntStream.range(
                                0, column.children().size())
                        .mapToObj(i -> reader(column.child(i), type.parts().get(i)))
                        .toList();
                yield row -> new Values.Cell(column, row, children);
            }
            default -> row -> column.getLong(row) & mask;
        };
        return column.nullCount() == 0 ? value : row -> column.isNull(row) ? null : value.at(row);
    }

    private static BigDecimal wide(ArrowBuf data, long at, int scale) {
        long low = data.getLong(at);
        long high = data.getLong(at + 8);
        return high == low >> 63
                ? BigDecimal.valueOf(low, scale)
                : new BigDecimal(
                        new BigInteger(ByteBuffer.allocate(16)
                                .putLong(high)
                                .putLong(low)
                                .array()),
                        scale);
    }

    /** Takes a literal of its type for each cell. */
    public static HostTable table(List<ValueType> types, List<List<Literal>> rows, BufferAllocator allocator) {
        try (TableBuilder builder =
                new TableBuilder(types.stream().map(type -> type.field("value")).toList(), allocator)) {
            for (List<Literal> row : rows) {
                for (int i = 0; i < types.size(); i++) {
                    append(builder.column(i), types.get(i), row.get(i).value());
                }
            }
            return builder.build(rows.size());
        }
    }

    static HostColumn column(ValueType type, int rows, Values.Reader values, BufferAllocator allocator) {
        try (ColumnBuilder builder = new ColumnBuilder(Layout.of(type.field("value")), allocator)) {
            for (int row = 0; row < rows; row++) {
                append(builder, type, values.at(row));
            }
            return builder.build();
        }
    }

    private static void append(ColumnBuilder builder, ValueType type, @Nullable Object value) {
        if (value == null) {
            builder.appendNull();
        } else if (value instanceof Long whole) {
            builder.appendLong(whole);
        } else if (value instanceof Boolean truth) {
            builder.appendLong(truth ? 1 : 0);
        } else if (value instanceof Double number) {
            FloatList.append(number, builder);
        } else if (value instanceof BigDecimal decimal) {
            builder.appendDecimal(decimal);
        } else if (value instanceof FloatList list) {
            list.appendTo(builder);
        } else if (value instanceof Values.Cell cell) {
            copy(cell.column(), cell.row(), builder);
        } else if (value instanceof List<?> parts) {
            List<ValueType> types = type.parts();
            int child = 0;
            for (Object part : parts) {
                append(builder.child(child), types.get(child), part);
                child += type.is(ValueType.Kind.STRUCT) ? 1 : 0;
            }
            builder.endRow();
        } else {
            byte[] bytes =
                    ((String) value).getBytes(type.is(ValueType.Kind.STRING) ? UTF_8 : StandardCharsets.ISO_8859_1);
            builder.appendBytes(bytes, 0, bytes.length);
        }
    }

    private static void copy(HostColumn column, int row, ColumnBuilder builder) {
        if (column.isNull(row)) {
            builder.appendNull();
            return;
        }
        switch (column.layout().kind()) {
            case FIXED, BYTES -> {
                byte[] bytes = column.getBytes(row);
                builder.data().append(bytes, 0, bytes.length);
            }
            case LIST -> {
                for (int i = column.offset(row); i < column.offset(row + 1); i++) {
                    copy(column.child(0), i, builder.child(0));
                }
            }
            case STRUCT -> {
                for (int i = 0; i < column.children().size(); i++) {
                    copy(column.child(i), row, builder.child(i));
                }
            }
        }
        builder.endRow();
    }

    /** A column of integers without nulls. */
    static HostColumn integers(int width, int rows, IntToLongFunction values, BufferAllocator allocator) {
        ArrowBuf data = Buffers.exact(allocator, (long) width * rows);
        for (int row = 0; row < rows; row++) {
            if (width == 4) {
                data.setInt(4L * row, (int) values.applyAsLong(row));
            } else {
                data.setLong(8L * row, values.applyAsLong(row));
            }
        }
        return new HostColumn(
                Layout.fixed(width), rows, 0, allocator.getEmpty(), allocator.getEmpty(), data, List.of());
    }
}
