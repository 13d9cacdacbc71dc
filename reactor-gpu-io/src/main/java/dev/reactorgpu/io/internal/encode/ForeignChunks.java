package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Takes chunks out of a file that another encoder wrote, with version 1 pages and no codec. */
public final class ForeignChunks {
    private ForeignChunks() {}

    /** The leaf must not be nested, and {@code textBytes} must be exact. The result borrows the file. */
    public static PagedChunk adopt(ArrowBuf file, ColumnMetaData chunk, SchemaWriter.LeafPath leaf, long textBytes) {
        long start = Footer.start(chunk);
        ByteBuffer bytes = Buffers.view(file, start, Math.toIntExact(chunk.total_compressed_size));
        List<Page> pages = new ArrayList<>();
        while (bytes.hasRemaining()) {
            PageHeader header = Pages.readHeader(bytes);
            int size = header.compressed_page_size;
            pages.add(new Page(
                    header, new PageBody.Stored(List.of(new Segment(file, start + bytes.position(), size)), size)));
            bytes.position(bytes.position() + size);
        }
        return new PagedChunk(
                new ChunkSummary(leaf, statistics(chunk.statistics, leaf), textBytes),
                pages,
                CompressionCodec.UNCOMPRESSED);
    }

    private static @Nullable Statistics statistics(@Nullable Statistics theirs, SchemaWriter.LeafPath leaf) {
        if (theirs == null || !theirs.isSetNull_count()) {
            return null;
        }
        Statistics ours = new Statistics().setNull_count(theirs.null_count);
        if (theirs.isSetMin_value() && theirs.isSetMax_value()) {
            MinMax.setLimits(ours, leaf, theirs.getMin_value(), theirs.getMax_value());
        }
        return ours;
    }
}
