package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.List;
import java.util.OptionalLong;
import reactor.core.publisher.Flux;

/**
 * What a step holds until the watermark has passed it. Its methods speak of the time that is closed: all that ends by then has been emitted,
 * and rows before it are late. Only {@link #add}, {@link #close} and the methods that follow those use the state, one at a time.
 */
interface TimeState {
    /** The values that the closed time can take. */
    TimeGrid closings();

    /** A watermark this far beyond a row's time closes all that the row is in. Empty if no output waits for the watermark. */
    OptionalLong reach();

    /** Makes what {@link #add} needs of some rows that are not late. It runs on several streams at once, and perhaps twice. */
    List<PartitionedTable> prepare(Columns rows);

    /** Takes ownership of the tables, and gives the output that need not wait. Replayed rows gave theirs before. */
    Flux<PartitionedTable> add(TimeRun prepared, boolean replayed);

    /** Gives what ends after {@code before} and by {@code closed}, and frees all that is closed. */
    Flux<PartitionedTable> close(long before, long closed);

    /** The earliest time of a row that the state still needs. */
    long earliestNeeded(long closed);

    /** A row before this time changes no later output, even if it was late and is let in on a replay. */
    default long earliestRelevant(long closed) {
        return earliestNeeded(closed);
    }

    /** The values that {@link #earliestNeeded} takes, or a grid that is fine enough to stand for them. */
    default TimeGrid starts() {
        return closings();
    }
}
