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
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Type;

/** Puts a chunk's pages behind their headers, and makes its metadata and its offset index from those. */
final class ChunkOutput {
    private static final long HEADER_BYTES = 40;

    private final SegmentWriter out;
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
    private final List<PageEncodingStats> pageCounts = new ArrayList<>();
    private final List<PageLocation> dataPages = new ArrayList<>();
    private long uncompressedSize;
    private long entries;
    private long rows;

    /** {@code copiedBytes} is how much of the pages' bodies is known to be copied. */
    ChunkOutput(BufferAllocator allocator, Owned owner, int pages, long copiedBytes) {
        out = new SegmentWriter(allocator::buffer, owner, HEADER_BYTES * pages + copiedBytes);
    }

    /** Writes the header. The caller then writes the stored bytes to the result. */
    SegmentWriter beginPage(Page page, int storedBytes) {
        PageHeader header = page.header();
        byte[] bytes = Thrift.write(
                header.setUncompressed_page_size(page.body().size()).setCompressed_page_size(storedBytes));
        if (header.type != PageType.DICTIONARY_PAGE) {
            dataPages.add(new PageLocation(out.size(), Bytes.checkedSize((long) bytes.length + storedBytes), rows));
        }
        out.copy(bytes, bytes.length);
        rows += page.rows();
        uncompressedSize += (long) bytes.length + page.body().size();
        entries += Pages.values(header);
        count(header.type, Objects.requireNonNull(Pages.encoding(header)));
        return out;
    }

    private void count(PageType type, Encoding encoding) {
        for (PageEncodingStats pages : pageCounts) {
            if (pages.page_type == type && pages.encoding == encoding) {
                pages.setCount(pages.count + 1);
                return;
            }
        }
        pageCounts.add(new PageEncodingStats(type, encoding, 1));
        encodings.add(encoding);
    }

    EncodedChunk finish(ChunkSummary summary, CompressionCodec codec) {
        SchemaWriter.LeafPath leaf = summary.leaf();
        long firstDataPage = dataPages.get(0).offset;
        ColumnMetaData metadata = new ColumnMetaData(
                        leaf.element().type,
                        List.copyOf(encodings),
                        leaf.pathInSchema(),
                        codec,
                        entries,
                        uncompressedSize,
                        out.size(),
                        firstDataPage)
                .setStatistics(summary.statistics())
                .setEncoding_stats(pageCounts);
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
        ByteBuffer index = ByteBuffer.wrap(summary.index() == null ? new byte[0] : Thrift.write(summary.index()));
        return new EncodedChunk(metadata, index, new OffsetIndex(dataPages), views, summary.textBytes());
    }
}
