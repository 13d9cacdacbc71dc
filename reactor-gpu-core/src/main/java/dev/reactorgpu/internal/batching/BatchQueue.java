package dev.reactorgpu.internal.batching;

import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts records into batches by their count, their size and the replay stops. The first batch is empty. It is for one thread at a time.
 *
 * <p>Records beyond the next stop collect in a batch for each span. Those leave the heap when they are large, and never by delay.
 */
final class BatchQueue<R> {
    /** Keeps the tables that wait for a stop few, however small the others are. */
    private static final int LEAST_EARLY_ROWS = 16_384;

    private static final long LEAST_EARLY_BYTES = Sizes.MIB;

    private final int maxRows;
    private final long maxBytes;
    private final OffsetTracker offsets;
    private final Queue<RecordBatch<R>> ready = new ArrayDeque<>();
    private final Map<Integer, RecordBatch<R>> early = new HashMap<>();
    private RecordBatch<R> open = new RecordBatch<>(0);
    private long readyRows;
    private long readyBytes;
    private long earlyRows;
    private long earlyBytes;

    BatchQueue(int maxRows, long maxBytes, OffsetTracker offsets) {
        this.maxRows = maxRows;
        this.maxBytes = maxBytes;
        this.offsets = offsets;
        cut();
    }

    /** The batch that is being filled. */
    RecordBatch<R> open() {
        return open;
    }

    void add(R record, long bytes) {
        append(record, bytes);
        cutIfFull();
    }

    void add(R record, long bytes, Object partitionKey, long offset) {
        OffsetTracker.Partition partition = offsets.admit(partitionKey, offset);
        if (partition == null) {
            return;
        }
        if (partition.span() == open.span) {
            append(record, bytes);
            partition.addTo(open);
        } else {
            addEarly(record, bytes, partition);
        }
        while (offsets.isAtStop()) {
            offsets.passStop().last().forEach(open::reach);
            endSpan();
        }
        cutIfFull();
    }

    private void append(R record, long bytes) {
        if (bytes > maxBytes - open.bytes && open.rows() > 0) {
            cut();
        }
        open.add(record, bytes);
    }

    private void addEarly(R record, long bytes, OffsetTracker.Partition partition) {
        RecordBatch<R> batch = early.computeIfAbsent(partition.span(), RecordBatch::new);
        batch.add(record, bytes);
        partition.addTo(batch);
        earlyRows++;
        earlyBytes += bytes;
        if (earlyBytes >= Math.max(maxBytes, LEAST_EARLY_BYTES) || earlyRows >= Math.max(maxRows, LEAST_EARLY_ROWS)) {
            cutEarly(Collections.max(early.values(), Comparator.comparingLong(large -> large.bytes)).span);
        }
    }

    private void cutEarly(int span) {
        RecordBatch<R> batch = early.remove(span);
        if (batch != null) {
            earlyRows -= batch.rows();
            earlyBytes -= batch.bytes;
            enqueue(batch);
        }
    }

    private void endSpan() {
        cutEarly(open.span + 1);
        open.endsSpan = true;
        enqueue(open);
        open = new RecordBatch<>(open.span + 1);
    }

    private void cutIfFull() {
        if (open.rows() >= maxRows || open.bytes >= maxBytes) {
            cut();
        }
    }

    /** Ends the open batch. */
    void cut() {
        enqueue(open);
        open = new RecordBatch<>(open.span);
    }

    /**
     * Ends the input. Spans that are left claim only the offsets that have come. After a failure their records are dropped instead: no
     * position includes them, and the next run can still put them in order.
     */
    void finish(boolean failed) {
        while (!failed && offsets.isReplaying()) {
            offsets.passStop();
            endSpan();
        }
        early.clear();
        if (open.rows() > 0) {
            cut();
        }
    }

    private void enqueue(RecordBatch<R> batch) {
        ready.add(batch);
        readyRows += batch.rows();
        readyBytes += batch.bytes;
    }

    boolean isEmpty() {
        return ready.isEmpty();
    }

    /** Whether the batches that have ended have fewer rows than this, and fewer bytes than a full one. */
    boolean holdsLessThan(int rows) {
        return readyRows < rows && readyBytes < maxBytes;
    }

    @Nullable
    RecordBatch<R> poll() {
        RecordBatch<R> batch = ready.poll();
        if (batch != null) {
            readyRows -= batch.rows();
            readyBytes -= batch.bytes;
        }
        return batch;
    }

    void clear() {
        ready.clear();
        early.clear();
        open.close();
    }
}
