package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.internal.host.RowRanges;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table format's metadata says about one of its data files.
 *
 * @param constants by column, the value of all rows if the file lacks that column, as it lies in memory. Any other such column is null
 */
public record TableFile(
        Map<String, byte[]> constants, @Nullable Deletes deletes) {
    /** Rows that are no longer part of the table. It travels to other processes with a split, so an implementation is a record. */
    public interface Deletes {
        /** The rows that are left of so many from a position in the file on, counted from that position. It blocks. */
        RowRanges liveRows(long position, int rows);
    }
}
