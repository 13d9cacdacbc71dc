package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;

/** Operations on Arrow buffers that Arrow lacks, or limits to 2 GiB. */
public final class Buffers {
    private static final long MAX_NIO_BYTES = Sizes.GIB;

    /** One core copies far less than the memory can take, above all into pages that are touched for the first time. */
    private static final long PARALLEL_BYTES = 16 * Sizes.MIB;

    private Buffers() {}

    /** An allocator that does not round sizes up to powers of two. */
    public static BufferAllocator newAllocator(AllocationListener listener, long limit) {
        return new RootAllocator(listener, limit, bytes -> Sizes.roundUp(bytes, 8));
    }

    /** A buffer whose capacity is exactly {@code bytes}. */
    public static ArrowBuf exact(BufferAllocator allocator, long bytes) {
        return bytes == 0 ? allocator.getEmpty() : allocator.buffer(bytes).slice(0, bytes);
    }

    public static long bitmapBytes(long bits) {
        return (bits + 7) >> 3;
    }

    public static void copy(ArrowBuf source, long from, ArrowBuf target, long to, long bytes) {
        if (bytes > 0) {
            source.checkBytes(from, from + bytes);
            target.checkBytes(to, to + bytes);
            MemoryUtil.copyMemory(source.memoryAddress() + from, target.memoryAddress() + to, bytes);
        }
    }

    /** Copies all of a buffer to the start of another, and a large one on several threads. It may block. */
    static void copyWhole(ArrowBuf source, ArrowBuf target) {
        long bytes = source.capacity();
        Parallel.forEach(
                LongStream.iterate(0, at -> at < bytes, at -> at + PARALLEL_BYTES)
                        .boxed()
                        .toList(),
                Threads.cores(),
                at -> copy(source, at, target, at, Math.min(PARALLEL_BYTES, bytes - at)));
    }

    /** Clears a bit of a validity bitmap. */
    public static void setNull(ArrowBuf validity, long row) {
        validity.setByte(row >> 3, validity.getByte(row >> 3) & ~(1 << (row & 7)));
    }

    /** Views of a part of a buffer, as many as its size needs. */
    public static List<ByteBuffer> views(ArrowBuf buffer, long from, long bytes) {
        List<ByteBuffer> views = new ArrayList<>(1);
        for (long done = 0; done < bytes; done += MAX_NIO_BYTES) {
            views.add(view(buffer, from + done, (int) Math.min(MAX_NIO_BYTES, bytes - done)));
        }
        return views;
    }

    /** A little-endian view of a part of a buffer. It is valid for as long as the buffer is. */
    public static ByteBuffer view(ArrowBuf buffer, long from, int bytes) {
        ByteBuffer view = bytes == 0 ? ByteBuffer.allocateDirect(0) : buffer.nioBuffer(from, bytes);
        return view.order(ByteOrder.LITTLE_ENDIAN);
    }
}
