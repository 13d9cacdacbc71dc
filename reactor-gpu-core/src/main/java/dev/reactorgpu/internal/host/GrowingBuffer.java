package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Resource;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Off-heap bytes that are appended to. */
public final class GrowingBuffer implements Resource {
    private final BufferAllocator allocator;
    private ArrowBuf buffer;
    private long size;

    public GrowingBuffer(BufferAllocator allocator) {
        this.allocator = allocator;
        this.buffer = allocator.getEmpty();
    }

    public long size() {
        return size;
    }

    /** The storage, valid until the next call that grows it. */
    public ArrowBuf buffer() {
        return buffer;
    }

    /** Makes room for this many bytes in all. */
    public void reserve(long capacity) {
        if (capacity > buffer.capacity()) {
            ArrowBuf larger = allocator.buffer(capacity);
            Buffers.copy(buffer, 0, larger, 0, size);
            buffer.close();
            buffer = larger;
        }
    }

    /** Appends bytes for the caller to fill, and returns where they start. */
    public long extend(long bytes) {
        if (size + bytes > buffer.capacity()) {
            reserve(Math.max(size + bytes, Math.max(256, 2 * buffer.capacity())));
        }
        size += bytes;
        return size - bytes;
    }

    public void appendInt(int value) {
        long at = extend(4);
        buffer.setInt(at, value);
    }

    public void append(byte[] bytes, int from, int length) {
        long at = extend(length);
        if (length > 0) {
            buffer.setBytes(at, bytes, from, length);
        }
    }

    public void append(ArrowBuf source, long from, long length) {
        long at = extend(length);
        Buffers.copy(source, from, buffer, at, length);
    }

    /** Hands the bytes to the caller and starts again. */
    public ArrowBuf take() {
        ArrowBuf result = buffer.slice(0, size);
        buffer = allocator.getEmpty();
        size = 0;
        return result;
    }

    @Override
    public void close() {
        take().close();
    }
}
