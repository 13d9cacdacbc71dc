package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Collects bytes off the heap: some in blocks that never move, and long runs as references to where they are. */
final class SegmentWriter {
    /** Shorter runs are cheaper to copy than to pass to the kernel one by one. */
    static final int SHORTEST_REFERENCE = 1024;

    private static final long LARGEST_SPARE_BLOCK = 4 * Sizes.MIB;

    private final LongFunction<ArrowBuf> memory;
    private final Owned owner;
    private List<Segment> segments = new ArrayList<>();
    private @Nullable ArrowBuf block;
    private long nextBlockBytes;
    private long used;
    private long size;

    /**
     * @param owner closes the blocks
     * @param expectedBytes the size of the first block
     */
    SegmentWriter(LongFunction<ArrowBuf> memory, Owned owner, long expectedBytes) {
        this.memory = memory;
        this.owner = owner;
        nextBlockBytes = expectedBytes;
    }

    /** All that was written, references included. */
    long size() {
        return size;
    }

    /** Appends at least one byte for the caller to fill, and returns their place. */
    Segment extend(long length) {
        if (block == null || used + length > block.capacity()) {
            block = owner.add(memory.apply(Math.max(length, nextBlockBytes)));
            nextBlockBytes = Math.min(2 * block.capacity(), LARGEST_SPARE_BLOCK);
            used = 0;
        }
        Segment place = new Segment(block, used, length);
        used += length;
        refer(place);
        return place;
    }

    void copy(byte[] bytes, int length) {
        copy(bytes, 0, length);
    }

    /** Takes a heap buffer. */
    void copy(ByteBuffer bytes) {
        copy(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    private void copy(byte[] bytes, int from, int length) {
        if (length > 0) {
            Segment place = extend(length);
            place.buffer().setBytes(place.from(), bytes, from, length);
        }
    }

    /** Copies a short segment, and refers to a long one. */
    void add(Segment segment) {
        if (segment.length() >= SHORTEST_REFERENCE) {
            refer(segment);
        } else if (segment.length() > 0) {
            Segment place = extend(segment.length());
            Buffers.copy(segment.buffer(), segment.from(), place.buffer(), place.from(), segment.length());
        }
    }

    @SuppressWarnings("ReferenceEquality") // Segments join only within the very same buffer.
    void refer(Segment segment) {
        size += segment.length();
        Segment last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
        if (last != null && last.buffer() == segment.buffer() && last.end() == segment.from()) {
            segments.set(
                    segments.size() - 1, new Segment(last.buffer(), last.from(), last.length() + segment.length()));
        } else {
            segments.add(segment);
        }
    }

    /** What was written since the last call. */
    List<Segment> take() {
        List<Segment> taken = segments;
        segments = new ArrayList<>();
        return taken;
    }
}
