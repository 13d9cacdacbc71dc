package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.format.LeafTypes;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.value.Decimals;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.Type;

/** Writes one leaf's values in Parquet's PLAIN encoding. */
final class PlainValues {
    private final Field field;
    private final Type type;
    private final int width;
    private final int columnWidth;

    PlainValues(SchemaWriter.LeafPath leaf) {
        field = leaf.field();
        type = leaf.element().type;
        width = LeafTypes.width(leaf.element());
        columnWidth = Layout.of(field).width();
    }

    /** Whether the column's memory already is the encoding. */
    boolean isVerbatim() {
        return width > 0 && width == columnWidth && type != Type.BOOLEAN && !isBigEndian();
    }

    private boolean isBigEndian() {
        return type == Type.FIXED_LEN_BYTE_ARRAY && field.getType() instanceof ArrowType.Decimal;
    }

    /** The run's values in their column, if that {@link #isVerbatim}. */
    Segment verbatim(ValueRun run) {
        return new Segment(run.column().data(), (long) run.from() * width, (long) run.count() * width);
    }

    long size(List<ValueRun> runs) {
        long bytes = 0;
        for (ValueRun run : runs) {
            bytes += width == 0 ? sizedBytes(run) : (long) run.count() * width;
        }
        return type == Type.BOOLEAN ? (bytes + 7) / 8 : bytes;
    }

    private static long sizedBytes(ValueRun run) {
        return 4L * run.count() + run.column().offset(run.to()) - run.column().offset(run.from());
    }

    /** Text goes straight to its place, and other values by way of {@code scratch}. */
    void write(List<ValueRun> runs, SegmentWriter out, Bytes scratch) {
        if (width > 0) {
            scratch.clear();
            write(runs, scratch);
            out.copy(scratch.array(), scratch.size());
        } else if (!runs.isEmpty()) {
            Segment place = out.extend(size(runs));
            long to = place.buffer().memoryAddress() + place.from();
            for (ValueRun run : runs) {
                to = writeSized(run, to);
            }
        }
    }

    /** Returns the address behind the last value. */
    private static long writeSized(ValueRun run, long address) {
        HostColumn column = run.column();
        int start = column.offset(run.from());
        int last = column.offset(run.to());
        Objects.checkFromToIndex(start, last, column.data().capacity());
        long data = column.data().memoryAddress();
        long to = address;
        for (int row = run.from(); row < run.to(); row++) {
            int end = column.offset(row + 1);
            Objects.checkFromToIndex(start, end, last);
            MemoryUtil.putInt(to, end - start);
            MemoryUtil.copyMemory(data + start, to + 4, end - start);
            to += 4L + end - start;
            start = end;
        }
        return to;
    }

    void write(List<ValueRun> runs, Bytes out) {
        if (type == Type.BOOLEAN) {
            writeBits(runs, out);
            return;
        }
        for (ValueRun run : runs) {
            if (isVerbatim()) {
                out.add(run.column().data(), (long) run.from() * width, (long) run.count() * width);
                continue;
            }
            if (width == 0) {
                writeSized(run, out);
                continue;
            }
            for (int row = run.from(); row < run.to(); row++) {
                writeBare(run.column(), row, out);
            }
        }
    }

    /** Copies the run's bytes at once to the end of their place, and then moves each value down behind its length. */
    private static void writeSized(ValueRun run, Bytes out) {
        HostColumn column = run.column();
        int start = column.offset(run.from());
        int to = out.extend(4L * run.count());
        int from = out.size();
        out.add(column.data(), start, column.offset(run.to()) - start);
        byte[] array = out.array();
        for (int row = run.from(); row < run.to(); row++) {
            int length = column.offset(row + 1) - start;
            out.set(to, length, 4);
            System.arraycopy(array, from, array, to + 4, length);
            start += length;
            from += length;
            to += 4 + length;
        }
    }

    /** One value as statistics hold it: text without its length, and a boolean as a byte. */
    void writeBare(HostColumn column, int row, Bytes out) {
        if (isBigEndian()) {
            byte[] littleEndian = column.getBytes(row);
            for (int i = width - 1; i >= 0; i--) {
                out.add(littleEndian[i], 1);
            }
            if (Decimals.get(column, row).bitLength() >= 8 * width) {
                throw new DatasetException("Column \"" + field.getName() + "\" has a value with more digits than "
                        + Types.describe(field) + ".");
            }
        } else if (columnWidth == 0) {
            int length = column.offset(row + 1) - column.offset(row);
            if (width > 0 && length != width) {
                throw new DatasetException("Column \"" + field.getName() + "\" has a value of " + length
                        + " bytes, but is " + Types.describe(field) + ".");
            }
            out.add(column.data(), column.offset(row), length);
        } else {
            boolean unsigned = field.getType() instanceof ArrowType.Int integer && !integer.getIsSigned();
            out.add(column.getLong(row) & (unsigned ? -1L >>> (64 - 8 * columnWidth) : -1), width);
        }
    }

    private static void writeBits(List<ValueRun> runs, Bytes out) {
        int bits = 0;
        int count = 0;
        for (ValueRun run : runs) {
            for (int row = run.from(); row < run.to(); row++) {
                bits |= (run.column().getLong(row) != 0 ? 1 : 0) << count;
                if (++count == 8) {
                    out.add(bits, 1);
                    bits = 0;
                    count = 0;
                }
            }
        }
        out.add(bits, count > 0 ? 1 : 0);
    }
}
