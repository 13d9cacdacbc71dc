package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.io.internal.encode.EncodedChunk;
import dev.reactorgpu.io.internal.format.Thrift;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;

/**
 * What the end of a file says of one row group. It waits for that end as bytes, whose Thrift parts are never parsed again: only
 * the places of the indexes are still missing.
 *
 * @param columnIndexes one for each of the group's chunks, and empty where that has none
 */
record RowGroupEntry(RowGroup group, List<ByteBuffer> columnIndexes, List<ByteBuffer> offsetIndexes) {
    private static final int NUMBERS = 4;

    /** The chunks must have their places, the first of them at {@code start}. */
    static byte[] store(ParquetRowGroup group, long start) {
        List<ByteBuffer> parts = new ArrayList<>();
        long uncompressed = 0;
        for (EncodedChunk chunk : group.chunks()) {
            uncompressed += chunk.metadata().total_uncompressed_size;
            parts.add(ByteBuffer.wrap(Thrift.write(chunk.metadata())));
            parts.add(chunk.columnIndex().duplicate());
            parts.add(ByteBuffer.wrap(Thrift.write(chunk.offsetIndex())));
        }
        int size = NUMBERS * Long.BYTES;
        for (ByteBuffer part : parts) {
            size += Integer.BYTES + part.remaining();
        }
        ByteBuffer stored = ByteBuffer.allocate(size)
                .putLong(uncompressed)
                .putLong(group.rows())
                .putLong(start)
                .putLong(group.bytes());
        parts.forEach(part -> stored.putInt(part.remaining()).put(part));
        return stored.array();
    }

    /** Takes the next entry from a heap buffer, which the result borrows. */
    static RowGroupEntry load(ByteBuffer stored, int leaves) {
        RowGroup group = new RowGroup(new ArrayList<>(), stored.getLong(), stored.getLong())
                .setFile_offset(stored.getLong())
                .setTotal_compressed_size(stored.getLong());
        RowGroupEntry entry = new RowGroupEntry(group, new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < leaves; i++) {
            group.columns.add(new ColumnChunk(0).setMeta_data(new Serialized(nextPart(stored))));
            entry.columnIndexes.add(nextPart(stored));
            entry.offsetIndexes.add(nextPart(stored));
        }
        return entry;
    }

    private static ByteBuffer nextPart(ByteBuffer stored) {
        int length = stored.getInt();
        ByteBuffer part = stored.slice(stored.position(), length);
        stored.position(stored.position() + length);
        return part;
    }

    /**
     * Puts the indexes of all entries together, as readers expect them, and enters their places in the row groups.
     *
     * @param offset where the result is going to be in the file
     */
    static ByteBuffer placeIndexes(List<RowGroupEntry> entries, long offset) {
        ByteBuffer indexes = ByteBuffer.allocate(
                entries.stream().mapToInt(RowGroupEntry::indexBytes).sum());
        for (RowGroupEntry entry : entries) {
            for (int i = 0; i < entry.columnIndexes.size(); i++) {
                ByteBuffer index = entry.columnIndexes.get(i);
                if (index.hasRemaining()) {
                    entry.group
                            .columns
                            .get(i)
                            .setColumn_index_offset(offset + indexes.position())
                            .setColumn_index_length(index.remaining());
                    indexes.put(index.duplicate());
                }
            }
        }
        for (RowGroupEntry entry : entries) {
            for (int i = 0; i < entry.offsetIndexes.size(); i++) {
                ByteBuffer index = entry.offsetIndexes.get(i);
                entry.group
                        .columns
                        .get(i)
                        .setOffset_index_offset(offset + indexes.position())
                        .setOffset_index_length(index.remaining());
                indexes.put(index.duplicate());
            }
        }
        return indexes.flip();
    }

    private int indexBytes() {
        int bytes = 0;
        for (int i = 0; i < offsetIndexes.size(); i++) {
            bytes += columnIndexes.get(i).remaining() + offsetIndexes.get(i).remaining();
        }
        return bytes;
    }

    /** Metadata that can only be written. A structure's compact form does not depend on what surrounds it. */
    @SuppressWarnings("serial") // Thrift's classes are Serializable, but this one never leaves the footer.
    private static final class Serialized extends ColumnMetaData {
        private final ByteBuffer bytes;

        Serialized(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public void validate() {}

        @Override
        public void write(TProtocol protocol) throws TException {
            protocol.getTransport().write(bytes.array(), bytes.arrayOffset(), bytes.remaining());
        }
    }
}
