package dev.reactorgpu.internal.records;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;

/** A view that moves along a buffer, which may be larger than any view. It is for one thread at a time. */
final class DataWindow {
    private final String column;
    private final ArrowBuf data;
    private ByteBuffer view = ByteBuffer.allocate(0);
    private long start;

    DataWindow(String column, ArrowBuf data) {
        this.column = column;
        this.data = data;
    }

    /** The result's position is at {@code from}, and at least these bytes follow. */
    ByteBuffer at(long from, long bytes) {
        if (from < start || from + bytes > start + view.capacity()) {
            if (bytes > Integer.MAX_VALUE) {
                throw new GpuException("Column \"" + column + "\" has an array of 2 GiB or more.");
            }
            start = from;
            view = Buffers.view(data, from, (int) Math.min(Integer.MAX_VALUE, data.capacity() - from));
        }
        return view.position((int) (from - start));
    }
}
