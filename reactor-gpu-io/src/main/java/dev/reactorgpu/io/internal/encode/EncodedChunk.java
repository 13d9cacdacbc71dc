package dev.reactorgpu.io.internal.encode;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;

/**
 * A column chunk that has no place in a file yet, so the offsets in its metadata and its index count from its own start.
 *
 * @param columnIndex as it is stored, or empty if there is none
 * @param bytes borrowed, and without compression also from the tables that it was encoded from
 * @param textBytes at least the decoded size of its text or binary values
 */
public record EncodedChunk(
        ColumnMetaData metadata,
        ByteBuffer columnIndex,
        OffsetIndex offsetIndex,
        List<ByteBuffer> bytes,
        long textBytes)
        implements Chunk {
    /** Makes the offsets count from the start of a file. It is called once. */
    public void placeAt(long offset) {
        metadata.setData_page_offset(offset + metadata.data_page_offset);
        if (metadata.isSetDictionary_page_offset()) {
            metadata.setDictionary_page_offset(offset);
        }
        offsetIndex.page_locations.forEach(page -> page.setOffset(offset + page.offset));
    }
}
