package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.format.Thrift;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Type;

/** Puts a chunk's pages behind their headers, and makes its metadata from those. */
final class ChunkOutput {
    private static final long HEADER_BYTES = 40;

    private final SegmentWriter out;
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
    private long uncompressedSize;
    private long entries;
    private long firstDataPage = -1;

    /** {@code copiedBytes} is how much of the pages' bodies is known to be copied. */
    ChunkOutput(BufferAllocator allocator, Owned owner, int pages, long copiedBytes) {
        out = new SegmentWriter(allocator::buffer, owner, HEADER_BYTES * pages + copiedBytes);
    }

    /** Writes the header. The caller then writes the stored bytes to the result. */
    SegmentWriter beginPage(Page page, int storedBytes) {
        PageHeader header = page.header();
        if (header.type != PageType.DICTIONARY_PAGE && firstDataPage < 0) {
            firstDataPage = out.size();
        }
        byte[] bytes = Thrift.write(
                header.setUncompressed_page_size(page.body().size()).setCompressed_page_size(storedBytes));
        out.copy(bytes, bytes.length);
        uncompressedSize += (long) bytes.length + page.body().size();
        entries += Pages.values(header);
        encodings.add(Objects.requireNonNull(Pages.encoding(header)));
        return out;
    }

    EncodedChunk finish(ChunkSummary summary, CompressionCodec codec) {
        SchemaWriter.LeafPath leaf = summary.leaf();
        ColumnMetaData metadata = new ColumnMetaData(
                        leaf.element().type,
                        List.copyOf(encodings),
                        leaf.pathInSchema(),
                        codec,
                        entries,
                        uncompressedSize,
                        out.size(),
                        firstDataPage)
                .setStatistics(summary.statistics());
        if (firstDataPage > 0) {
            metadata.setDictionary_page_offset(0);
        }
        if (metadata.type == Type.BYTE_ARRAY) {
            metadata.setSize_statistics(new SizeStatistics().setUnencoded_byte_array_data_bytes(summary.textBytes()));
        }
        List<ByteBuffer> views = new ArrayList<>();
        for (Segment segment : out.take()) {
            views.addAll(Buffers.views(segment.buffer(), segment.from(), segment.length()));
        }
        return new EncodedChunk(metadata, views, summary.textBytes());
    }
}
