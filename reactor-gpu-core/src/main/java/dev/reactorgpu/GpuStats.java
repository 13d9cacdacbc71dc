package dev.reactorgpu;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Sizes;
import java.util.EnumMap;
import java.util.Map;

/** A snapshot of a context's memory, in bytes, and of its totals since it was made. */
public final class GpuStats {
    private final long deviceBudget;
    private final long deviceBytes;
    private final long peakDeviceBytes;
    private final long hostBytes;
    private final long peakHostBytes;
    private final long pinnedBytes;
    private final long diskBytes;
    private final int openTables;
    private final Map<String, Long> decodedColumns;
    private final Map<Counter, Long> totals = new EnumMap<>(Counter.class);

    GpuStats(Engine engine) {
        deviceBudget = engine.semaphore().limit();
        deviceBytes = engine.semaphore().used();
        peakDeviceBytes = engine.backend().peakBytes();
        hostBytes = engine.hostAllocator().getAllocatedMemory();
        peakHostBytes = engine.hostAllocator().getPeakMemoryAllocation();
        pinnedBytes = engine.backend().pinnedBytes();
        diskBytes = engine.tiers().spillStore().diskBytes();
        openTables = engine.semaphore().tables();
        decodedColumns = engine.counters().decodedColumns();
        for (Counter counter : Counter.values()) {
            totals.put(counter, engine.counters().get(counter));
        }
    }

    public long deviceBudget() {
        return deviceBudget;
    }

    /** What tables on the device hold and running steps have reserved. */
    public long deviceBytes() {
        return deviceBytes;
    }

    /** The most that the device allocator has had in use. On the GPU, contexts that overlap share this figure. */
    public long peakDeviceBytes() {
        return peakDeviceBytes;
    }

    /** What spilled tables and file buffers hold in host memory. */
    public long hostBytes() {
        return hostBytes;
    }

    public long peakHostBytes() {
        return peakHostBytes;
    }

    /** Host memory that is locked for transfers. File buffers come from it, and it is kept for the next ones. */
    public long pinnedBytes() {
        return pinnedBytes;
    }

    public long diskBytes() {
        return diskBytes;
    }

    /** Tables that have an open handle, in any tier. */
    public int openTables() {
        return openTables;
    }

    /** Bytes that had to leave the device. */
    public long spilledBytes() {
        return total(Counter.SPILLED_BYTES);
    }

    /** Bytes that host memory could not take either. */
    public long spilledToDiskBytes() {
        return total(Counter.SPILLED_TO_DISK_BYTES);
    }

    /** How often a step ran again, or was split, because an allocation failed. */
    public long retries() {
        return total(Counter.RETRIES);
    }

    /** Tables and streams that the garbage collector found still open. Each is also logged. */
    public long leakedHandles() {
        return total(Counter.LEAKED_HANDLES);
    }

    public long rowsRead() {
        return total(Counter.ROWS_READ);
    }

    /** Bytes of column chunks that sources have fetched. */
    public long bytesRead() {
        return total(Counter.BYTES_READ);
    }

    public long rowsWritten() {
        return total(Counter.ROWS_WRITTEN);
    }

    public long bytesWritten() {
        return total(Counter.BYTES_WRITTEN);
    }

    /** Rows that a time window or a de-duplication left out, because they came too late or had no time. */
    public long lateRows() {
        return total(Counter.LATE_ROWS);
    }

    /** Row groups that the GPU backend decoded on the host, for the reasons in {@link #decodedColumns}. */
    public long hostDecodedRowGroups() {
        return total(Counter.HOST_DECODED_ROW_GROUPS);
    }

    /**
     * How many columns each decoder of the GPU backend got, counting a column once for each row group or piece of text. A key is
     * {@code kernels}, which is the fastest, or {@code cuDF} or {@code host} with a colon and a reason. The reasons are for
     * people, and may change.
     */
    public Map<String, Long> decodedColumns() {
        return decodedColumns;
    }

    /** Parquet pages that the host compressed. On the GPU backend, the log has the reasons at the debug level. */
    public long hostCompressedPages() {
        return total(Counter.HOST_COMPRESSED_PAGES);
    }

    private long total(Counter counter) {
        return totals.getOrDefault(counter, 0L);
    }

    @Override
    public String toString() {
        return "GpuStats[device " + Sizes.format(deviceBytes) + " of " + Sizes.format(deviceBudget) + " (peak "
                + Sizes.format(peakDeviceBytes) + "), host " + Sizes.format(hostBytes)
                + " (peak " + Sizes.format(peakHostBytes) + "), pinned " + Sizes.format(pinnedBytes) + ", disk "
                + Sizes.format(diskBytes) + ", open tables " + openTables
                + ", read " + rowsRead() + " rows in " + Sizes.format(bytesRead()) + ", written " + rowsWritten()
                + " rows in " + Sizes.format(bytesWritten())
                + ", spilled " + Sizes.format(spilledBytes()) + " (" + Sizes.format(spilledToDiskBytes())
                + " to disk), retries " + retries() + ", late rows " + lateRows() + ", leaked " + leakedHandles()
                + (decodedColumns.isEmpty() ? "" : ", decoded columns " + decodedColumns) + "]";
    }
}
