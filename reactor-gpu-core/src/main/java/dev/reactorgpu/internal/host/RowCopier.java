package dev.reactorgpu.internal.host;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Copies chosen rows of several columns of one layout into a new column, allocating exactly what it needs. */
public final class RowCopier {
    /** Some rows of a borrowed column. */
    public record Rows(HostColumn column, RowRanges ranges) {}

    private RowCopier() {}

    /** Borrows the tables, and takes from each the rows that {@code rowsOf} gives for it. */
    public static HostTable copy(
            List<HostTable> sources, Function<HostTable, RowRanges> rowsOf, BufferAllocator allocator) {
        List<RowRanges> ranges = sources.stream().map(rowsOf).toList();
        int rows = withinLimit(ranges.stream().mapToLong(RowRanges::rows).sum());
        try (Owned owned = new Owned()) {
            List<HostColumn> columns = new ArrayList<>();
            for (int column = 0; column < sources.get(0).columns().size(); column++) {
                List<Rows> parts = new ArrayList<>();
                for (int i = 0; i < sources.size(); i++) {
                    parts.add(new Rows(sources.get(i).column(column), ranges.get(i)));
                }
                columns.add(owned.add(copy(parts, allocator)));
            }
            return owned.handOver(new HostTable(rows, columns));
        }
    }

    public static HostColumn copy(List<Rows> sources, BufferAllocator allocator) {
        Layout layout = sources.get(0).column().layout();
        int length = withinLimit(
                sources.stream().mapToLong(rows -> rows.ranges().rows()).sum());
        try (Owned owned = new Owned()) {
            ArrowBuf validity = allocator.getEmpty();
            int nullCount = countNulls(sources, null);
            if (nullCount > 0) {
                validity = owned.add(Buffers.exact(allocator, Buffers.bitmapBytes(length)));
                validity.setOne(0L, validity.capacity());
                countNulls(sources, validity);
            }
            ArrowBuf offsets = allocator.getEmpty();
            List<Rows> inner = sources;
            if (layout.hasOffsets()) {
                offsets = owned.add(Buffers.exact(allocator, 4 * (length + 1L)));
                inner = copyOffsets(sources, offsets);
            }
            int width = layout.kind() == Layout.Kind.BYTES ? 1 : layout.width();
            long values = layout.hasOffsets() ? offsets.getInt(4L * length) : length;
            ArrowBuf data = owned.add(Buffers.exact(allocator, values * width));
            if (width > 0) {
                copyValues(inner, width, data);
            }
            List<HostColumn> children = new ArrayList<>();
            for (int i = 0; i < layout.children().size(); i++) {
                int child = i;
                List<Rows> childRows = inner.stream()
                        .map(rows -> new Rows(rows.column().child(child), rows.ranges()))
                        .toList();
                children.add(owned.add(copy(childRows, allocator)));
            }
            return owned.handOver(new HostColumn(layout, length, nullCount, validity, offsets, data, children));
        }
    }

    private static int withinLimit(long count) {
        if (count >= Integer.MAX_VALUE) {
            throw new DeviceMemoryException("A column would hold 2^31 or more rows, elements or bytes of text.", null);
        }
        return (int) count;
    }

    /** Also marks the nulls in {@code validity}, if one is given. */
    private static int countNulls(List<Rows> sources, @Nullable ArrowBuf validity) {
        int nulls = 0;
        long target = 0;
        for (Rows source : sources) {
            RowRanges ranges = source.ranges();
            if (source.column().nullCount() == 0) {
                target += ranges.rows();
                continue;
            }
            for (int i = 0; i < ranges.size(); i++) {
                for (int row = ranges.from(i); row < ranges.to(i); row++, target++) {
                    if (source.column().isNull(row)) {
                        nulls++;
                        if (validity != null) {
                            Buffers.setNull(validity, target);
                        }
                    }
                }
            }
        }
        return nulls;
    }

    /** Returns the ranges of elements or bytes that the rows cover. */
    private static List<Rows> copyOffsets(List<Rows> sources, ArrowBuf offsets) {
        List<Rows> covered = new ArrayList<>();
        long target = 0;
        int end = 0;
        offsets.setInt(0, 0);
        for (Rows source : sources) {
            HostColumn column = source.column();
            RowRanges ranges = source.ranges();
            RowRanges inner = new RowRanges();
            for (int i = 0; i < ranges.size(); i++) {
                int first = column.offset(ranges.from(i));
                int last = column.offset(ranges.to(i));
                int shift = end - first;
                end = withinLimit((long) end + last - first);
                for (int row = ranges.from(i); row < ranges.to(i); row++) {
                    offsets.setInt(4 * ++target, column.offset(row + 1) + shift);
                }
                inner.add(first, last);
            }
            covered.add(new Rows(column, inner));
        }
        return covered;
    }

    private static void copyValues(List<Rows> sources, int width, ArrowBuf target) {
        long at = 0;
        for (Rows source : sources) {
            ArrowBuf data = source.column().data();
            RowRanges ranges = source.ranges();
            for (int i = 0; i < ranges.size(); i++) {
                long from = (long) ranges.from(i) * width;
                long bytes = (long) ranges.to(i) * width - from;
                if (bytes == 4) {
                    target.setInt(at, data.getInt(from));
                } else if (bytes == 8) {
                    target.setLong(at, data.getLong(from));
                } else {
                    Buffers.copy(data, from, target, at, bytes);
                }
                at += bytes;
            }
        }
    }
}
