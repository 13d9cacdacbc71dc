package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.NumberCells;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The entries of one dictionary, which are immutable. They lie in parts, each more than twice the size of the next, so that a small delta
 * does not copy all that came before it. The first entry is a null, for the rows that have no index.
 */
final class Dictionary implements Resource {
    /** Bounds the heap that the ranges of a lookup take. */
    private static final int ROWS_AT_ONCE = 1 << 16;

    private final List<HostColumn> parts;
    private final long entries;
    private final long bytes;

    /** Borrows the parts. */
    private Dictionary(List<HostColumn> parts) {
        this.parts = parts.stream().map(HostColumn::retain).toList();
        entries = parts.stream().mapToLong(HostColumn::length).sum();
        bytes = parts.stream().mapToLong(HostColumn::bytes).sum();
    }

    static Dictionary empty(Field values, BufferAllocator allocator) {
        try (HostColumn noIndex = Conversions.nulls(values, 1, allocator)) {
            return new Dictionary(List.of(noIndex));
        }
    }

    /** The same entries, with a close of their own. */
    Dictionary share() {
        return new Dictionary(parts);
    }

    /** A new dictionary with other entries, which it borrows. */
    Dictionary replacedBy(HostColumn values, BufferAllocator allocator) {
        try (HostColumn all = RowCopier.copy(
                List.of(new RowCopier.Rows(parts.get(0), RowRanges.of(0, 1)), allOf(values)), allocator)) {
            return new Dictionary(List.of(all));
        }
    }

    /** A new dictionary with further entries, which it borrows. */
    Dictionary extendedBy(HostColumn delta, BufferAllocator allocator) {
        int kept = parts.size();
        long merged = delta.bytes();
        while (kept > 0 && parts.get(kept - 1).bytes() <= 2 * merged) {
            merged += parts.get(--kept).bytes();
        }
        List<HostColumn> tail = new ArrayList<>(parts.subList(kept, parts.size()));
        tail.add(delta);
        try (HostColumn last = concat(tail, allocator)) {
            List<HostColumn> all = new ArrayList<>(parts.subList(0, kept));
            all.add(last);
            return new Dictionary(all);
        }
    }

    long bytes() {
        return bytes;
    }

    long averageEntryBytes() {
        return bytes / Math.max(1, entries - 1);
    }

    /**
     * Gives the entry for each index of a borrowed column.
     *
     * @param growth see {@link StoredBatch#growth}
     */
    HostColumn lookUp(HostColumn indices, ArrowType.Int type, LongConsumer growth, BufferAllocator allocator) {
        for (int row = 0; row < indices.length(); row++) {
            Entry entry = find(indices, type, row);
            growth.accept(entry.part.bytes(entry.row, entry.row + 1));
        }
        try (Owned owned = new Owned()) {
            List<HostColumn> slices = new ArrayList<>();
            int row = 0;
            do {
                int from = row;
                row += Math.min(ROWS_AT_ONCE, indices.length() - from);
                slices.add(owned.add(RowCopier.copy(ranges(indices, type, from, row), allocator)));
            } while (row < indices.length());
            return concat(slices, allocator);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Neighbouring rows of one part share a list of ranges.
    private List<RowCopier.Rows> ranges(HostColumn indices, ArrowType.Int type, int from, int to) {
        RowCopier.Rows current = new RowCopier.Rows(parts.get(0), new RowRanges());
        List<RowCopier.Rows> all = new ArrayList<>(List.of(current));
        for (int row = from; row < to; row++) {
            Entry entry = find(indices, type, row);
            if (entry.part != current.column()) {
                current = new RowCopier.Rows(entry.part, new RowRanges());
                all.add(current);
            }
            current.ranges().add(entry.row, entry.row + 1);
        }
        return all;
    }

    private record Entry(HostColumn part, int row) {}

    private Entry find(HostColumn indices, ArrowType.Int type, int row) {
        long entry = 0;
        if (!indices.isNull(row)) {
            long index = NumberCells.integer(indices, type.getIsSigned(), row);
            Malformed.unless(index >= 0 && index < entries - 1, "an index is outside of its dictionary");
            entry = index + 1;
        }
        int part = 0;
        while (entry >= parts.get(part).length()) {
            entry -= parts.get(part++).length();
        }
        return new Entry(parts.get(part), (int) entry);
    }

    private static HostColumn concat(List<HostColumn> columns, BufferAllocator allocator) {
        return columns.size() == 1
                ? columns.get(0).retain()
                : RowCopier.copy(columns.stream().map(Dictionary::allOf).toList(), allocator);
    }

    private static RowCopier.Rows allOf(HostColumn column) {
        return new RowCopier.Rows(column, RowRanges.of(0, column.length()));
    }

    @Override
    public void close() {
        Owned.closeAll(parts);
    }
}
