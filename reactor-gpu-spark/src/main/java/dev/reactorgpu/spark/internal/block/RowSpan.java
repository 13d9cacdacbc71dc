package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/** The rows of a table that make one block. */
public record RowSpan(int bucket, int from, int to) {
    /** Smaller files cost more calls, and larger ones keep fewer threads busy. */
    public static final long BLOCK_BYTES = 16 * Sizes.MIB;

    private static final int MOST_FOR_BUCKET = 4096;

    /**
     * Cuts each bucket that has rows into spans of equal length and about so many bytes.
     *
     * @param bounds where each bucket's rows begin, and then the row count
     */
    public static List<RowSpan> cut(int[] bounds, long tableBytes, long blockBytes) {
        double rowBytes = (double) tableBytes / Math.max(1, bounds[bounds.length - 1]);
        List<RowSpan> spans = new ArrayList<>();
        for (int bucket = 0; bucket + 1 < bounds.length; bucket++) {
            long rows = (long) bounds[bucket + 1] - bounds[bucket];
            long count = Math.min(rows, Sizes.clamp(Math.round(rows * rowBytes / blockBytes), 1, MOST_FOR_BUCKET));
            for (long i = 0; i < count; i++) {
                spans.add(new RowSpan(
                        bucket,
                        bounds[bucket] + (int) (i * rows / count),
                        bounds[bucket] + (int) ((i + 1) * rows / count)));
            }
        }
        return spans;
    }

    public int rows() {
        return to - from;
    }

    /** Lends its rows of a borrowed table. */
    public Block apply(HostTable table, BufferAllocator allocator, Function<HostTable, Block> make) {
        if (rows() == table.rows()) {
            return make.apply(table);
        }
        try (HostTable part = RowCopier.copy(List.of(table), whole -> RowRanges.of(from, to), allocator)) {
            return make.apply(part);
        }
    }
}
