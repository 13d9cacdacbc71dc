package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.Codecs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** A column chunk whose pages are not compressed yet. It borrows the memory that they are in. */
public final class PagedChunk implements Chunk {
    /** The host compresses less than this in the time that it takes to queue a copy to the device. */
    private static final long LEAST_DEVICE_BYTES = 16 * Sizes.KIB;

    /** A call lasts as long as its largest page, which one block of threads compresses. */
    private static final long LARGEST_DEVICE_PAGE = 2 * Sizes.MIB;

    private final ChunkSummary summary;
    private final List<Page> pages;
    private final @Nullable CompressionCodec codec;

    /** A null codec means Snappy if that turns out to be worth it. */
    PagedChunk(ChunkSummary summary, List<Page> pages, @Nullable CompressionCodec codec) {
        this.summary = summary;
        this.pages = pages;
        this.codec = codec;
    }

    /** A null codec means Snappy if that turns out to be worth it. */
    public PagedChunk withCodec(@Nullable CompressionCodec other) {
        return new PagedChunk(summary, pages, other);
    }

    public CompressionCodec codec() {
        return codec == null ? CompressionCodec.SNAPPY : codec;
    }

    public int pageCount() {
        return pages.size();
    }

    /** The size of its pages without their headers. */
    public long bytes() {
        long bytes = 0;
        for (Page page : pages) {
            bytes += page.body().size();
        }
        return bytes;
    }

    List<Page> pages() {
        return pages;
    }

    public boolean isWorthAnUpload() {
        return bytes() >= LEAST_DEVICE_BYTES;
    }

    public boolean pagesSuitDevice() {
        return pages.stream()
                .allMatch(page -> page.body().size() > 0 && page.body().size() <= LARGEST_DEVICE_PAGE);
    }

    /**
     * The same chunk with all of its pages off the heap, as a {@link PageBatch} needs them.
     *
     * @param owner closes what this takes from {@code memory}
     */
    public PagedChunk stage(LongFunction<ArrowBuf> memory, Owned owner) {
        SegmentWriter out = new SegmentWriter(memory, owner, copiedBytes());
        Bytes scratch = new Bytes();
        List<Page> staged = new ArrayList<>();
        for (Page page : pages) {
            if (page.body() instanceof PageBody.Stored) {
                staged.add(page);
            } else {
                page.body().writeTo(out, scratch);
                staged.add(page.with(new PageBody.Stored(out.take(), page.body().size())));
            }
        }
        return new PagedChunk(summary, staged, codec);
    }

    private long copiedBytes() {
        long bytes = 0;
        for (Page page : pages) {
            bytes += page.body().copiedBytes();
        }
        return bytes;
    }

    /** Compresses all pages on the host. */
    public EncodedChunk finish(BufferAllocator allocator, Owned owner) {
        return finish(Collections.nCopies(pages.size(), null), allocator, owner);
    }

    /**
     * Gives the pages their headers.
     *
     * @param compressed each page's bytes, which the result borrows, or null where the host is to compress it
     * @param owner closes what this takes from the allocator
     */
    public EncodedChunk finish(List<@Nullable Segment> compressed, BufferAllocator allocator, Owned owner) {
        if (codec == CompressionCodec.UNCOMPRESSED) {
            return uncompressed(allocator, owner);
        }
        ChunkOutput output = new ChunkOutput(allocator, owner, pages.size(), 0);
        Bytes body = new Bytes();
        for (int i = 0; i < pages.size(); i++) {
            Page page = pages.get(i);
            Segment ready = compressed.get(i);
            if (ready != null) {
                output.beginPage(page, Math.toIntExact(ready.length())).add(ready);
            } else {
                body.clear();
                page.body().writeTo(body);
                ByteBuffer stored = Codecs.compress(codec(), body.array(), 0, body.size());
                output.beginPage(page, stored.remaining()).copy(stored);
            }
        }
        EncodedChunk chunk = output.finish(summary, codec());
        return codec != null
                        || ChunkEncoder.isWorthACodec(
                                chunk.metadata().total_uncompressed_size, chunk.metadata().total_compressed_size)
                ? chunk
                : uncompressed(allocator, owner);
    }

    private EncodedChunk uncompressed(BufferAllocator allocator, Owned owner) {
        ChunkOutput output = new ChunkOutput(allocator, owner, pages.size(), copiedBytes());
        Bytes scratch = new Bytes();
        for (Page page : pages) {
            page.body().writeTo(output.beginPage(page, page.body().size()), scratch);
        }
        return output.finish(summary, CompressionCodec.UNCOMPRESSED);
    }
}
