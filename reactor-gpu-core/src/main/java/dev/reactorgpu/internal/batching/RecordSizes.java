package dev.reactorgpu.internal.batching;

import java.util.function.ToLongFunction;

/**
 * The sizes of one subscription's records, for one thread at a time. Reading an array's length is a cache miss on the one thread that all
 * records pass. So once many in a row have had the same size, as embeddings do, only some are measured until one differs.
 */
final class RecordSizes<R> {
    private static final int STEADY_AFTER = 1024;
    private static final int MEASURE_EVERY = 16;

    private final ToLongFunction<? super R> measure;
    private long last;
    private long same;

    RecordSizes(ToLongFunction<? super R> measure) {
        this.measure = measure;
    }

    long of(R record) {
        if (++same < STEADY_AFTER || same % MEASURE_EVERY == 0) {
            long bytes = measure.applyAsLong(record);
            same = bytes == last ? same : 0;
            last = bytes;
        }
        return last;
    }
}
