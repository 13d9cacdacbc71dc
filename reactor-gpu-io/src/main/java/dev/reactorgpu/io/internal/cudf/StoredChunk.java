package dev.reactorgpu.io.internal.cudf;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;

/**
 * A fetched column chunk whose page headers have been checked.
 *
 * @param start its position in the buffer that goes to the device
 * @param rows of its row group
 */
public record StoredChunk(ColumnMetaData metadata, long start, long rows, List<Page> pages) {
    /** A page, whose body is {@code at} this position in the chunk. */
    public record Page(PageHeader header, int at, ByteBuffer body) {}
}
