package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Sizes;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Cuts one task's tables into numbered blocks, which are small because Spark keeps each on the heap. For one thread. */
public final class BlockWriter {
    private static final long BLOCK_BYTES = 8 * Sizes.MIB;

    private final BufferAllocator allocator;
    private int made;

    public BlockWriter(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** Makes the blocks of some rows as they are asked for, so the table must stay open until then. */
    public Iterator<Block> cut(HostTable table, int from, int to) {
        return new Iterator<>() {
            private int start = from;

            @Override
            public boolean hasNext() {
                return start < to;
            }

            @Override
            public Block next() {
                int end = to;
                while (end - start > 1 && bytes(table, start, end) > BLOCK_BYTES) {
                    end = start + (end - start) / 2;
                }
                RowRanges rows = RowRanges.of(start, end);
                start = end;
                return take(table, rows, end < to);
            }
        };
    }

    private Block take(HostTable table, RowRanges rows, boolean continued) {
        if (rows.rows() == table.rows()) {
            return Block.of(table, made++, continued);
        }
        try (HostTable part = RowCopier.copy(List.of(table), whole -> rows, allocator)) {
            return Block.of(part, made++, continued);
        }
    }

    private static long bytes(HostTable table, int from, int to) {
        return table.columns().stream()
                .mapToLong(column -> column.bytes(from, to))
                .sum();
    }
}
