package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import org.jspecify.annotations.Nullable;

/** What the watermark's stage tells the stage that has the state, in order. */
sealed interface TimeEvent extends Resource {
    @Override
    default void close() {}

    /** The first checkpoint of a stream with positions, and what was stored for this step. */
    record Resume(Checkpoint first, StepProgress stored) implements TimeEvent {}

    record Rows(TimeRun prepared, boolean replayed) implements TimeEvent {
        @Override
        public void close() {
            prepared.close();
        }
    }

    /** It has the rows only if there is a listener. */
    record Late(int count, @Nullable PartitionedTable rows) implements TimeEvent {
        @Override
        public void close() {
            if (rows != null) {
                rows.close();
            }
        }
    }

    /**
     * The input has reached a position.
     *
     * @param least with {@code greatest}, the times of the rows since the last one, late ones included
     * @param lateBefore rows before this time were left out
     */
    record Reached(Checkpoint checkpoint, long least, long greatest, long lateBefore) implements TimeEvent {}

    /** The output up to this closed time is due, and then a marker. */
    record Advance(long closed) implements TimeEvent {}
}
