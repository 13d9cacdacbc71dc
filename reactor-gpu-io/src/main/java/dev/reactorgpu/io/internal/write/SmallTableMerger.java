package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Merges runs of small tables on the host, in order. Every table has objects on the heap that no budget counts, and costs the later
 * stages a step. It is for one thread at a time, and blocks.
 */
final class SmallTableMerger implements Resource {
    private static final long MERGED_BYTES = Sizes.MIB;

    /** A table is small if this many of its size fit into a merged one. */
    private static final int SMALL_IN_MERGED = 16;

    private static final int MOST_TABLES = 256;
    private static final int MOST_COLUMNS = 4096;

    private final List<TableHandle> held = new ArrayList<>();
    private long heldBytes;

    /** Borrows a table with rows. The caller owns the tables that are ready. */
    List<TableHandle> add(TableHandle table) {
        long mergedBytes = Math.min(MERGED_BYTES, table.engine().batchBytes());
        if (table.bytes() > mergedBytes / SMALL_IN_MERGED) {
            List<TableHandle> ready = new ArrayList<>(flush());
            ready.add(table.share());
            return ready;
        }
        held.add(table.share());
        heldBytes += table.bytes();
        int columns = table.schema().getFields().size();
        if (heldBytes < mergedBytes
                && held.size() >= Sizes.clamp(MOST_COLUMNS / columns, SMALL_IN_MERGED, MOST_TABLES)) {
            merge();
        }
        return heldBytes < mergedBytes ? List.of() : flush();
    }

    /** Gives all rows that it holds as one table, which the caller owns. */
    List<TableHandle> flush() {
        if (held.size() > 1) {
            merge();
        }
        List<TableHandle> ready = List.copyOf(held);
        held.clear();
        heldBytes = 0;
        return ready;
    }

    private void merge() {
        TableHandle first = held.get(0);
        Engine engine = first.engine();
        BufferAllocator allocator = engine.hostAllocator();
        try (Owned owned = new Owned()) {
            List<HostTable> copies = held.stream()
                    .map(table -> owned.add(table.copyToHost(allocator::buffer)))
                    .toList();
            HostTable rows = RowCopier.copy(copies, table -> RowRanges.of(0, table.rows()), allocator);
            TableHandle merged = engine.adopt(rows, first.schema(), first.origin());
            held.forEach(owned::add);
            held.clear();
            held.add(merged);
            heldBytes = merged.bytes();
        }
    }

    @Override
    public void close() {
        Owned.closeAll(held);
    }
}
