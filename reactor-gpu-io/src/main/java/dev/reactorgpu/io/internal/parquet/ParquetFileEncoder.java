package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.encode.EncodedChunk;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.SpilledBytes;
import dev.reactorgpu.io.internal.write.FileEncoder;
import dev.reactorgpu.io.internal.write.WriteHeapBudget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Gives the chunks of one file their offsets, and collects their page indexes and entries for its footer. */
final class ParquetFileEncoder implements FileEncoder<ParquetRowGroup> {
    private final ParquetEncoder encoder;
    private final WriteHeapBudget heap;

    /** The footer's entries so far. Thrift's objects for them would be ten times as large, and outside every budget. */
    private final List<SpilledBytes> groups = new ArrayList<>();

    private long[] values;
    private long footerBytes;

    ParquetFileEncoder(ParquetEncoder encoder, WriteHeapBudget heap) {
        this.encoder = encoder;
        this.heap = heap;
        values = new long[encoder.leafCount()];
    }

    @Override
    public long sizeWith(ParquetRowGroup group, long offset) {
        return offset + footerBytes + encoder.sizeAlone(group);
    }

    @Override
    public boolean hasRoomFor(ParquetRowGroup group) {
        return IntStream.range(0, values.length)
                .allMatch(i -> values[i] + group.values(i) <= encoder.options().maxFileValues());
    }

    @Override
    public List<ByteBuffer> append(ParquetRowGroup group, long offset) {
        List<ByteBuffer> bytes = begin(offset);
        long start = Math.max(offset, Footer.MAGIC_BYTES);
        long at = start;
        for (int i = 0; i < values.length; i++) {
            EncodedChunk chunk = group.chunks().get(i);
            chunk.placeAt(at);
            values[i] += group.values(i);
            bytes.addAll(chunk.bytes());
            at += chunk.metadata().total_compressed_size;
        }
        heap.addRowGroups(1);
        groups.add(SpilledBytes.of(
                RowGroupEntry.store(group, start), encoder.engine().tiers().spillStore()));
        footerBytes += group.footerBytes();
        return bytes;
    }

    @Override
    public List<ByteBuffer> end(long offset) {
        List<ByteBuffer> bytes = begin(offset);
        List<RowGroupEntry> entries = new ArrayList<>();
        for (ByteBuffer stored = SpilledBytes.join(groups); stored.hasRemaining(); ) {
            entries.add(RowGroupEntry.load(stored, encoder.leafCount()));
        }
        if (!entries.isEmpty()) {
            bytes.add(RowGroupEntry.placeIndexes(entries, offset));
        }
        bytes.add(encoder.footer()
                .serialize(entries.stream().map(RowGroupEntry::group).toList()));
        heap.addRowGroups(-groups.size());
        forgetGroups();
        values = new long[0];
        return bytes;
    }

    private static List<ByteBuffer> begin(long offset) {
        return new ArrayList<>(offset == 0 ? List.of(Footer.magic()) : List.of());
    }

    @Override
    public void abandon() {
        forgetGroups();
    }

    private void forgetGroups() {
        Owned.closeAll(groups);
        groups.clear();
    }
}
