package dev.reactorgpu.internal.batching;

import dev.reactorgpu.internal.checkpoint.Progress;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * When a batch of records ends.
 *
 * @param bytesOf what a record takes in a table
 * @param offsets is absent if the tables get no positions
 */
public record BatchSettings<R>(
        int maxRows,
        long maxBytes,
        long maxDelayNanos,
        ToLongFunction<R> bytesOf,
        @Nullable RecordOffsets<R> offsets) {

    /** Where each record lies in its source, and the progress to resume from. */
    public record RecordOffsets<R>(Function<? super R, ?> partition, ToLongFunction<? super R> offset, Progress from) {}
}
