package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.RowRanges;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The rows of one batch that passed a test, in a bit for each row of it. Thread-safe. */
final class Survivors {
    /** Rows this near are read with those between them, so that a selection takes no more room than its bits. */
    private static final int LARGEST_GAP = 64;

    private final Map<Integer, BitSet> byPosition = new HashMap<>();

    /** Borrows some {@link RowIds}. */
    synchronized void add(HostColumn ids) {
        int position = -1;
        BitSet rows = new BitSet();
        for (int i = 0; i < ids.length(); i++) {
            long id = ids.getLong(i);
            if (RowIds.position(id) != position) {
                position = RowIds.position(id);
                rows = byPosition.computeIfAbsent(position, unused -> new BitSet());
            }
            rows.set(RowIds.row(id));
        }
    }

    /** Ranges that cover those of one row group. */
    synchronized RowRanges in(int position) {
        RowRanges ranges = new RowRanges();
        BitSet rows = byPosition.getOrDefault(position, new BitSet());
        for (int from = rows.nextSetBit(0); from >= 0; ) {
            int to = rows.nextClearBit(from);
            int next = rows.nextSetBit(to);
            ranges.add(from, next >= 0 && next - to <= LARGEST_GAP ? next : to);
            from = next;
        }
        return ranges;
    }
}
