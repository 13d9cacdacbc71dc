package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.value.Decimals;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Finds the limits of a chunk and its pages in the order of its logical type. A chunk with a NaN gets none, as readers differ on it. */
final class MinMax {
    private final SchemaWriter.LeafPath leaf;
    private final PlainValues plain;
    private final ValueComparator order;
    private final boolean floating;
    private final boolean isText;
    private @Nullable ValueRun min;
    private @Nullable ValueRun max;
    private boolean hasNan;

    private interface ValueComparator {
        int compare(HostColumn a, int rowOfA, HostColumn b, int rowOfB);
    }

    /** Each run has one value. */
    private record Extremes(ValueRun min, ValueRun max) {}

    private record Text(ValueRun value, long address, int length) {
        static Text at(HostColumn column, int row) {
            int length = column.offset(row + 1) - column.offset(row);
            return new Text(new ValueRun(column, row, row + 1), MinMax.address(column, row, length), length);
        }
    }

    MinMax(SchemaWriter.LeafPath leaf, PlainValues plain) {
        this.leaf = leaf;
        this.plain = plain;
        floating = Limits.isFloating(leaf);
        isText = leaf.field().getType() instanceof ArrowType.Utf8;
        order = orderOf(leaf.field());
    }

    private static ValueComparator orderOf(Field field) {
        ArrowType type = field.getType();
        int width = Layout.of(field).width();
        if (type instanceof ArrowType.FloatingPoint) {
            return (a, i, b, j) -> Double.compare(NumberCells.floating(a, i), NumberCells.floating(b, j));
        } else if (type instanceof ArrowType.Decimal && (width == 0 || width > 8)) {
            return (a, i, b, j) -> Decimals.get(a, i).compareTo(Decimals.get(b, j));
        } else if (width == 0) {
            return MinMax::compareBytes;
        } else if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
            // Extending the sign keeps the unsigned order.
            return (a, i, b, j) -> Long.compareUnsigned(a.getLong(i), b.getLong(j));
        }
        return (a, i, b, j) -> Long.compare(a.getLong(i), b.getLong(j));
    }

    private static int compareBytes(HostColumn a, int rowOfA, HostColumn b, int rowOfB) {
        int lengthOfA = a.offset(rowOfA + 1) - a.offset(rowOfA);
        int lengthOfB = b.offset(rowOfB + 1) - b.offset(rowOfB);
        return compareBytes(address(a, rowOfA, lengthOfA), lengthOfA, address(b, rowOfB, lengthOfB), lengthOfB);
    }

    private static int compareBytes(long left, int lengthOfA, long right, int lengthOfB) {
        int common = Math.min(lengthOfA, lengthOfB);
        int at = 0;
        for (; at <= common - Long.BYTES; at += Long.BYTES) {
            long ofA = MemoryUtil.getLong(left + at);
            long ofB = MemoryUtil.getLong(right + at);
            if (ofA != ofB) {
                return Long.compareUnsigned(Long.reverseBytes(ofA), Long.reverseBytes(ofB));
            }
        }
        for (; at < common; at++) {
            int difference = Byte.compareUnsigned(MemoryUtil.getByte(left + at), MemoryUtil.getByte(right + at));
            if (difference != 0) {
                return difference;
            }
        }
        return Integer.compare(lengthOfA, lengthOfB);
    }

    /** ArrowBuf's own checks read a volatile count, which costs more than comparing short values. */
    private static long address(HostColumn column, int row, int length) {
        return column.data().memoryAddress()
                + Objects.checkFromIndexSize(
                        column.offset(row), length, column.data().capacity());
    }

    /** Returns the page's limits, or null if it has none. One that is too long to keep may be cut. */
    @Nullable
    Limits addPage(List<ValueRun> runs) {
        if (runs.isEmpty() || hasNan) {
            return null;
        }
        Extremes page = isText ? ofText(runs) : ofValues(runs);
        if (page == null) {
            hasNan = true;
            return null;
        }
        if (min == null || compare(page.min, min) < 0) {
            min = page.min;
        }
        if (max == null || compare(page.max, max) > 0) {
            max = page.max;
        }
        return Limits.of(
                leaf, bytesOf(page.min.column(), page.min.from()), bytesOf(page.max.column(), page.max.from()));
    }

    private int compare(ValueRun a, ValueRun b) {
        return order.compare(a.column(), a.from(), b.column(), b.from());
    }

    /** Gives null if there is a NaN. */
    private @Nullable Extremes ofValues(List<ValueRun> runs) {
        HostColumn minColumn = runs.get(0).column();
        HostColumn maxColumn = minColumn;
        int minRow = runs.get(0).from();
        int maxRow = minRow;
        for (ValueRun run : runs) {
            HostColumn column = run.column();
            for (int row = run.from(); row < run.to(); row++) {
                if (floating && Double.isNaN(NumberCells.floating(column, row))) {
                    return null;
                } else if (order.compare(column, row, maxColumn, maxRow) > 0) {
                    maxColumn = column;
                    maxRow = row;
                } else if (order.compare(column, row, minColumn, minRow) < 0) {
                    minColumn = column;
                    minRow = row;
                }
            }
        }
        return new Extremes(new ValueRun(minColumn, minRow, minRow + 1), new ValueRun(maxColumn, maxRow, maxRow + 1));
    }

    /** The same for text, without looking up the two limits again for each value. */
    private static Extremes ofText(List<ValueRun> runs) {
        Text least = Text.at(runs.get(0).column(), runs.get(0).from());
        Text greatest = least;
        for (ValueRun run : runs) {
            HostColumn column = run.column();
            for (int row = run.from(); row < run.to(); row++) {
                int length = column.offset(row + 1) - column.offset(row);
                long address = address(column, row, length);
                if (compareBytes(address, length, greatest.address, greatest.length) > 0) {
                    greatest = Text.at(column, row);
                } else if (compareBytes(address, length, least.address, least.length) < 0) {
                    least = Text.at(column, row);
                }
            }
        }
        return new Extremes(least.value, greatest.value);
    }

    /** The limits of all pages so far, in the same form. */
    @Nullable
    Limits ofChunk() {
        return min == null || max == null || hasNan
                ? null
                : Limits.of(leaf, bytesOf(min.column(), min.from()), bytesOf(max.column(), max.from()));
    }

    private byte[] bytesOf(HostColumn column, int row) {
        if (leaf.element().type == Type.BYTE_ARRAY) {
            byte[] start = new byte[Math.min(column.offset(row + 1) - column.offset(row), Limits.LONGEST + 1)];
            column.data().getBytes(column.offset(row), start);
            return start;
        }
        Bytes bytes = new Bytes();
        plain.writeBare(column, row, bytes);
        return Arrays.copyOf(bytes.array(), bytes.size());
    }
}
