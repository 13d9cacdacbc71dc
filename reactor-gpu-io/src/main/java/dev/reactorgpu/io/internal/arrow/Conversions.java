package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import dev.reactorgpu.io.internal.union.Widening;
import dev.reactorgpu.io.internal.value.Decimals;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Gives a file's columns the dataset's types. They borrow their arguments, and the caller owns each result. */
final class Conversions {
    private Conversions() {}

    /** The position of a wanted column among a file's, or -1. Letter case counts only if either side has both spellings. */
    static int find(List<Field> stored, List<Field> wanted, String name) {
        int exact = Types.find(stored, name);
        if (exact >= 0) {
            return exact;
        }
        CaseInsensitiveNames names = new CaseInsensitiveNames(List.of(names(stored)), names(wanted));
        return names(stored).stream().map(names::of).toList().indexOf(name);
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::getName).toList();
    }

    /** Whether {@link #widen} can give every value of one field the other's type. */
    static boolean canWiden(Field from, Field to) {
        ArrowType common = Widening.common(from.getType(), to.getType());
        return common != null
                && Widening.isSame(common, to.getType())
                && to.getChildren().stream().allMatch(child -> {
                    int index = find(from.getChildren(), to.getChildren(), child.getName());
                    return index < 0 || canWiden(from.getChildren().get(index), child);
                });
    }

    static HostColumn widen(HostColumn column, Field from, Field to, BufferAllocator allocator) {
        if (from.getType() instanceof ArrowType.Null) {
            return nulls(to, column.length(), allocator);
        } else if (to.getChildren().isEmpty() && from.getChildren().isEmpty()) {
            return Widening.isSame(from.getType(), to.getType())
                    ? column.retain()
                    : widenValues(column, from.getType(), to, allocator);
        }
        return withChildren(column, to.getChildren().size(), i -> {
            Field child = to.getChildren().get(i);
            int index = find(from.getChildren(), to.getChildren(), child.getName());
            return index < 0
                    ? nulls(child, column.length(), allocator)
                    : widen(column.child(index), from.getChildren().get(index), child, allocator);
        });
    }

    /** A list or a struct with the same rows and other children. */
    static HostColumn withChildren(HostColumn column, int count, IntFunction<HostColumn> child) {
        try (Owned owned = new Owned()) {
            List<HostColumn> children = new ArrayList<>();
            IntStream.range(0, count).forEach(i -> children.add(owned.add(child.apply(i))));
            Stream.of(column.validity(), column.offsets(), column.data())
                    .forEach(buffer -> buffer.getReferenceManager().retain());
            return owned.handOver(new HostColumn(
                    new Layout(
                            column.layout().kind(),
                            0,
                            children.stream().map(HostColumn::layout).toList()),
                    column.length(),
                    column.nullCount(),
                    column.validity(),
                    column.offsets(),
                    column.data(),
                    children));
        }
    }

    static HostColumn nulls(Field field, int rows, BufferAllocator allocator) {
        try (ColumnBuilder builder = new ColumnBuilder(Layout.of(field), allocator)) {
            IntStream.range(0, rows).forEach(row -> builder.appendNull());
            return builder.build();
        }
    }

    private static HostColumn widenValues(HostColumn column, ArrowType from, Field to, BufferAllocator allocator) {
        try (ColumnBuilder builder = new ColumnBuilder(Layout.of(to), allocator)) {
            IntConsumer append = appender(column, from, to.getType(), builder);
            for (int row = 0; row < column.length(); row++) {
                if (column.isNull(row)) {
                    builder.appendNull();
                } else {
                    append.accept(row);
                }
            }
            return builder.build();
        } catch (ArithmeticException e) {
            throw new GpuException(
                    "A value of column \"" + to.getName() + "\" does not fit " + Types.describe(to) + ".", e);
        }
    }

    private static IntConsumer appender(HostColumn column, ArrowType from, ArrowType to, ColumnBuilder target) {
        if (from instanceof ArrowType.Int integer) {
            return to instanceof ArrowType.Int
                    ? row -> target.appendLong(NumberCells.integer(column, integer.getIsSigned(), row))
                    : row -> target.appendLong(Double.doubleToRawLongBits(
                            (double) NumberCells.integer(column, integer.getIsSigned(), row)));
        } else if (from instanceof ArrowType.Decimal decimal) {
            BigInteger factor = BigInteger.TEN.pow(((ArrowType.Decimal) to).getScale() - decimal.getScale());
            return row -> Decimals.append(Decimals.get(column, row).multiply(factor), target);
        } else if (from instanceof ArrowType.Timestamp timestamp) {
            long factor = Types.unitsPerSecond(((ArrowType.Timestamp) to).getUnit())
                    / Types.unitsPerSecond(timestamp.getUnit());
            return row -> target.appendLong(Math.multiplyExact(column.getLong(row), factor));
        }
        return target.layout().width() == Float.BYTES
                ? row -> target.appendLong(Float.floatToRawIntBits((float) NumberCells.floating(column, row)))
                : row -> target.appendLong(Double.doubleToRawLongBits(NumberCells.floating(column, row)));
    }
}
