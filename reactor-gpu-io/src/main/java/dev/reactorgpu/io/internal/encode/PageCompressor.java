package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Compresses many pages at once on a device. Thread-safe. */
public interface PageCompressor {
    /** Whether it can be used at all. The first call may block. */
    boolean isUsable();

    /** The most device memory that {@link #compress} holds at once. */
    long deviceBytes(PageBatch batch);

    /** Works on the calling thread's stream, and waits for it. The result's buffer comes from {@code memory}. */
    CompressedPages compress(PageBatch batch, LongFunction<ArrowBuf> memory);

    /** Has each page's part of the buffer, in the batch's order, or null if it could not be compressed. */
    record CompressedPages(ArrowBuf buffer, List<@Nullable Segment> pages) implements Resource {
        @Override
        public void close() {
            buffer.close();
        }
    }
}
