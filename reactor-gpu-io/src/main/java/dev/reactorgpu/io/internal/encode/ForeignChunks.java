package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.LeafTypes;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.format.Thrift;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Takes chunks out of a file that another encoder wrote, with version 1 pages and no codec. */
public final class ForeignChunks {
    private ForeignChunks() {}

    /**
     * The leaf must not be nested, and {@code textBytes} must be exact. The result borrows the file.
     *
     * <p>The file holds floats as signed integers with the same bits, and so does its column index. But the chunk's statistics
     * must have the limits of the numbers, or none if there is a NaN.
     */
    public static PagedChunk adopt(ArrowBuf file, ColumnChunk column, SchemaWriter.LeafPath leaf, long textBytes) {
        ColumnMetaData chunk = column.meta_data;
        long start = Footer.start(chunk);
        ByteBuffer bytes = Buffers.view(file, start, Math.toIntExact(chunk.total_compressed_size));
        List<Page> pages = new ArrayList<>();
        while (bytes.hasRemaining()) {
            PageHeader header = Pages.readHeader(bytes);
            int size = header.compressed_page_size;
            Segment body = new Segment(file, start + bytes.position(), size);
            pages.add(new Page(header, Pages.values(header), new PageBody.Stored(List.of(body), size)));
            bytes.position(bytes.position() + size);
        }
        Statistics theirs = chunk.statistics;
        Limits limits = theirs != null && theirs.isSetMin_value() && theirs.isSetMax_value()
                ? Limits.of(leaf, theirs.getMin_value(), theirs.getMax_value())
                : null;
        Statistics ours =
                theirs != null && theirs.isSetNull_count() ? new Statistics().setNull_count(theirs.null_count) : null;
        if (ours != null && limits != null) {
            limits.addTo(ours, leaf);
        }
        ColumnIndex index = null;
        if (column.column_index_length > 0) {
            ByteBuffer stored = Buffers.view(file, column.column_index_offset, column.column_index_length);
            index = adopt(Thrift.read(new ColumnIndex(), stored), pages, leaf, limits);
        }
        return new PagedChunk(new ChunkSummary(leaf, ours, index, textBytes), pages, CompressionCodec.UNCOMPRESSED);
    }

    private static @Nullable ColumnIndex adopt(
            ColumnIndex theirs, List<Page> pages, SchemaWriter.LeafPath leaf, @Nullable Limits ofChunk) {
        List<Page> dataPages = pages.stream()
                .filter(page -> page.header().type != PageType.DICTIONARY_PAGE)
                .toList();
        if (theirs.getNull_countsSize() != dataPages.size()) {
            return null;
        }
        int width = LeafTypes.width(leaf.element());
        ColumnIndexBuilder ours = new ColumnIndexBuilder(leaf);
        for (int i = 0; i < dataPages.size(); i++) {
            byte[] min = bytesOf(theirs.min_values.get(i));
            byte[] max = bytesOf(theirs.max_values.get(i));
            Limits limits = null;
            if (!theirs.null_pages.get(i) && (width == 0 || (min.length == width && max.length == width))) {
                limits = Limits.isFloating(leaf) ? ofFloatBits(leaf, min, max, ofChunk) : Limits.of(leaf, min, max);
            }
            ours.addPage(dataPages.get(i).rows(), theirs.null_counts.get(i), limits);
        }
        return ours.build();
    }

    /**
     * As integers, negative floats come first and in reverse. So the least number of a page with both signs is not known, and
     * the chunk's stands in for it.
     */
    private static @Nullable Limits ofFloatBits(
            SchemaWriter.LeafPath leaf, byte[] lowest, byte[] highest, @Nullable Limits ofChunk) {
        if (ofChunk == null) {
            return null;
        } else if (LimitOrder.leftAligned(highest) < 0) {
            return Limits.of(leaf, highest, lowest);
        }
        return Limits.of(leaf, LimitOrder.leftAligned(lowest) < 0 ? ofChunk.min() : lowest, highest);
    }

    private static byte[] bytesOf(ByteBuffer limit) {
        byte[] bytes = new byte[limit.remaining()];
        limit.get(limit.position(), bytes);
        return bytes;
    }
}
