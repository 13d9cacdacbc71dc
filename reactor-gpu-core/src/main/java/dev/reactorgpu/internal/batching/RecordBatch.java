package dev.reactorgpu.internal.batching;

import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The records of one table. One thread at a time fills it, and then hands it on. */
public final class RecordBatch<R> implements Resource {
    /** How many replay stops lie before these records. */
    final int span;

    List<R> records = new ArrayList<>();
    long bytes;
    /** Whether it is the last batch of its span. */
    boolean endsSpan;

    private final List<LastOffset> lastOffsets = new ArrayList<>();

    /** A partition's entry in one batch. The partition keeps it, so that a record costs no lookup. */
    static final class LastOffset {
        final RecordBatch<?> batch;
        final String partition;
        long offset;

        private LastOffset(RecordBatch<?> batch, String partition, long offset) {
            this.batch = batch;
            this.partition = partition;
            this.offset = offset;
        }
    }

    RecordBatch(int span) {
        this.span = span;
    }

    int rows() {
        return records.size();
    }

    void add(R record, long recordBytes) {
        records.add(record);
        bytes += recordBytes;
    }

    LastOffset reach(String partition, long offset) {
        LastOffset entry = new LastOffset(this, partition, offset);
        lastOffsets.add(entry);
        return entry;
    }

    /** How far this batch takes the partitions that it has anything of. */
    Map<String, Long> offsets() {
        Map<String, Long> offsets = new HashMap<>();
        lastOffsets.forEach(last -> offsets.merge(last.partition, last.offset, Math::max));
        return offsets;
    }

    /** Lets go of the records, since a quiet partition still refers to its last batch. */
    @Override
    public void close() {
        records = List.of();
    }
}
