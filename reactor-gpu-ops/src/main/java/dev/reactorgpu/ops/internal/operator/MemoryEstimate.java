package dev.reactorgpu.ops.internal.operator;

import java.util.List;

/** The device memory that a step reserves for its scratch and its output together. One that needs more is retried with more. */
public record MemoryEstimate(int timesInput, long bytesPerRow) {
    public static final MemoryEstimate NONE = timesInput(0);

    /** For putting a table's rows in another order: the copy, its parts, and the row numbers. */
    public static final MemoryEstimate REORDERING = timesInput(2).plusPerRow(16);

    public static MemoryEstimate timesInput(int copies) {
        return new MemoryEstimate(copies, 0);
    }

    public MemoryEstimate plusPerRow(long bytes) {
        return new MemoryEstimate(timesInput, bytesPerRow + bytes);
    }

    long bytes(long inputBytes, long inputRows) {
        return timesInput * inputBytes + bytesPerRow * inputRows;
    }

    public long of(List<PartitionedTable> inputs) {
        return bytes(PartitionedTable.bytes(inputs), PartitionedTable.rows(inputs));
    }
}
