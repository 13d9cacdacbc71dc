package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.io.internal.encode.EncodedChunk;
import dev.reactorgpu.io.internal.format.Thrift;
import dev.reactorgpu.io.internal.write.EncodedRowGroup;
import dev.reactorgpu.io.internal.write.Partition;
import java.util.List;

/** A row group's chunks. {@code footerBytes} is at least what it adds behind the file's pages. */
record ParquetRowGroup(Partition partition, int rows, List<EncodedChunk> chunks, long bytes, long footerBytes)
        implements EncodedRowGroup {
    /** The most that a chunk's entry in a footer grows by when its offsets and those of its indexes are filled in. */
    private static final int OFFSET_BYTES = 64;

    /** The most that a page takes in an offset index. */
    private static final int PAGE_LOCATION_BYTES = 24;

    static ParquetRowGroup of(Partition partition, int rows, List<EncodedChunk> chunks) {
        long bytes = 0;
        long footerBytes = OFFSET_BYTES;
        for (EncodedChunk chunk : chunks) {
            bytes += chunk.metadata().total_compressed_size;
            footerBytes += Thrift.write(chunk.metadata()).length + OFFSET_BYTES;
            footerBytes += chunk.columnIndex().remaining()
                    + (long) PAGE_LOCATION_BYTES * chunk.offsetIndex().getPage_locationsSize();
        }
        return new ParquetRowGroup(partition, rows, chunks, bytes, footerBytes);
    }

    /** What a column adds to the count that cuDF limits: its entries, or its bytes of text if those are more. */
    long values(int leaf) {
        return Math.max(chunks.get(leaf).metadata().num_values, chunks.get(leaf).textBytes());
    }
}
