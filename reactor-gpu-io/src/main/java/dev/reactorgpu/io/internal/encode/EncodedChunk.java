package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * A column chunk that has no place in a file yet, so its metadata's offsets count from its own start.
 *
 * @param bytes may point into the tables that it was encoded from
 * @param textBytes at least the decoded size of its text or binary values
 * @param memory what it owns of its bytes
 */
public record EncodedChunk(ColumnMetaData metadata, List<ByteBuffer> bytes, long textBytes, ArrowBuf memory)
        implements Resource {
    /** Takes a chunk out of another encoder's file, which it retains. Here {@code textBytes} must be exact. */
    public static EncodedChunk adopt(ArrowBuf file, ColumnMetaData chunk, SchemaWriter.LeafPath leaf, long textBytes) {
        long start = Footer.start(chunk);
        ColumnMetaData metadata = new ColumnMetaData(
                leaf.element().type,
                chunk.encodings,
                leaf.pathInSchema(),
                chunk.codec,
                chunk.num_values,
                chunk.total_uncompressed_size,
                chunk.total_compressed_size,
                chunk.data_page_offset - start);
        if (metadata.data_page_offset > 0) {
            metadata.setDictionary_page_offset(0);
        }
        Statistics theirs = chunk.statistics;
        if (theirs != null && theirs.isSetNull_count()) {
            Statistics ours = new Statistics().setNull_count(theirs.null_count);
            if (theirs.isSetMin_value() && theirs.isSetMax_value()) {
                MinMax.setLimits(ours, leaf, theirs.getMin_value(), theirs.getMax_value());
            }
            metadata.setStatistics(ours);
        }
        if (chunk.type == Type.BYTE_ARRAY) {
            metadata.setSize_statistics(new SizeStatistics().setUnencoded_byte_array_data_bytes(textBytes));
        }
        file.getReferenceManager().retain();
        return new EncodedChunk(metadata, Buffers.views(file, start, chunk.total_compressed_size), textBytes, file);
    }

    /** Compresses the pages of an adopted, uncompressed chunk. This chunk stays open. */
    public EncodedChunk compress(CompressionCodec codec, BufferAllocator allocator) {
        try (PageOutput output = new PageOutput(allocator)) {
            ByteBuffer pages = bytes.get(0).duplicate();
            ColumnMetaData compressed = metadata.deepCopy().setCodec(codec);
            while (pages.hasRemaining()) {
                PageHeader header = Pages.readHeader(pages);
                byte[] body = new byte[header.compressed_page_size];
                pages.get(body);
                output.write(header, codec, body, body.length);
                if (header.type == PageType.DICTIONARY_PAGE) {
                    compressed.setData_page_offset(output.size());
                }
            }
            return output.finish(compressed, textBytes);
        }
    }

    @Override
    public void close() {
        memory.close();
    }
}
