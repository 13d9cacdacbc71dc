package dev.reactorgpu;

import dev.reactorgpu.internal.engine.Leaks;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.ArrowExport;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.CallSite;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.lang.ref.Reference;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A handle on an immutable batch of rows, which lies on the device or has been spilled.
 *
 * <p>A handle has one owner, who closes it. {@code onNext} passes ownership on, so a table that was given to one of this
 * library's operators must not be used afterwards. All methods are safe from any thread.
 */
public final class GpuTable implements AutoCloseable {
    private final TableHandle handle;

    GpuTable(TableHandle handle) {
        this(handle, handle.origin());
    }

    private GpuTable(TableHandle handle, String origin) {
        this.handle = handle;
        Leaks.watch(this, () -> {
            // Inside a terminal, dropping a table is allowed.
            if (handle.isOpen() && !handle.isInScope()) {
                Leaks.report(handle.engine(), "A table from " + origin);
            }
            handle.close();
        });
    }

    /** The names and types of the columns. It can still be read after {@link #close}, as can the sizes. */
    public Schema schema() {
        return handle.schema();
    }

    public int rowCount() {
        return handle.rows();
    }

    /** The bytes that the table takes while it is on the device. */
    public long byteSize() {
        return handle.bytes();
    }

    /**
     * Present if this table and all before it in its flux are the whole output up to a position. Whoever stores that together with
     * those rows can restart from it.
     */
    public Optional<StreamPosition> position() {
        return Optional.ofNullable(handle.checkpoint()).map(checkpoint -> new StreamPosition(checkpoint.progress()));
    }

    /**
     * Returns a second handle on the same rows, which the caller owns. No pipeline closes it unless it is sent into one.
     *
     * @throws IllegalStateException if this handle is closed
     */
    public GpuTable share() {
        try {
            return new GpuTable(handle.share(), "share at " + CallSite.callerOf(GpuTable.class));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Copies the rows into Arrow vectors, which the caller closes. This handle stays open. This method blocks.
     *
     * @throws IllegalStateException if this handle is closed
     */
    public VectorSchemaRoot toArrow(BufferAllocator allocator) {
        Threads.requireBlockingAllowed("toArrow");
        try (HostTable copy = handle.copyToHost(allocator::buffer)) {
            return ArrowExport.share(copy, schema(), allocator);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Gives up this handle. The memory is freed with the last one. It never blocks, and a second call does nothing. */
    @Override
    public void close() {
        try {
            handle.close();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public String toString() {
        return "GpuTable[" + rowCount() + " rows, " + Sizes.format(byteSize()) + ", from " + handle.origin() + "]";
    }

    TableHandle handle() {
        return handle;
    }
}
