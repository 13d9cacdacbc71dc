package dev.reactorgpu.io.internal.encode;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;

/**
 * A column chunk that has no place in a file yet, so its metadata's offsets count from its own start.
 *
 * @param bytes borrowed, also from the tables that it was encoded from
 * @param textBytes at least the decoded size of its text or binary values
 */
public record EncodedChunk(ColumnMetaData metadata, List<ByteBuffer> bytes, long textBytes) implements Chunk {}
