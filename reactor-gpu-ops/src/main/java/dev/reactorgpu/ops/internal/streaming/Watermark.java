package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.plan.EventTimeNode;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Works out which time is closed, from the rows' times and from how long the input has been quiet. For one thread at a time. */
final class Watermark {
    private final EventTimeNode.Time time;
    private final TimeGrid closings;
    private final OptionalLong reach;
    private final Map<Literal, Partition> partitions = new HashMap<>();
    private long closed = TimeGrid.NONE;
    private long greatest = TimeGrid.NONE;

    // These count the nanoseconds in which the step has waited for input since its first row.
    private long now;
    private long lastRow;

    private record Partition(long greatest, long lastRow) {}

    Watermark(EventTimeNode.Time time, TimeState state) {
        this.time = time;
        closings = state.closings();
        reach = state.reach();
    }

    long closed() {
        return closed;
    }

    void resume(long stored) {
        closed = stored;
    }

    void saw(TimedTable rows) {
        greatest = Math.max(greatest, rows.greatest());
        lastRow = rows.partitions().isEmpty() ? lastRow : now;
        rows.partitions()
                .forEach((key, latest) -> partitions.merge(
                        key,
                        new Partition(latest, now),
                        (known, next) -> new Partition(Math.max(known.greatest, latest), now)));
        if (time.partition() != null) {
            TimedTable.requireFew(partitions.size(), time.partition(), time.partitions());
        }
    }

    void waited(long nanos) {
        now += nanos;
    }

    /** Moves the closed time as far as it can go. */
    void advance() {
        long watermark = greatest;
        if (isIdle(lastRow)) {
            watermark = reach.isEmpty() ? greatest : TimeGrid.plus(greatest, (now - lastRow) / time.unitNanos());
        } else if (partitions.size() < time.partitions() && !isIdle(0)) {
            return;
        }
        for (Partition partition : partitions.values()) {
            watermark = isIdle(partition.lastRow) ? watermark : Math.min(watermark, partition.greatest);
        }
        // Going beyond the last window would close nothing, and only make more rows late.
        long reached = closings.floor(TimeGrid.plus(watermark, -time.lateness()));
        closed = Math.max(closed, reach.isEmpty() ? reached : Math.min(reached, afterAll()));
    }

    /** Closes all that is open, as at the input's end. */
    void finish() {
        closed = Math.max(closed, afterAll());
    }

    private long afterAll() {
        return reach.isEmpty() ? TimeGrid.NONE : closings.floor(TimeGrid.plus(greatest, reach.getAsLong()));
    }

    private boolean isIdle(long since) {
        return now - since >= time.idleNanos();
    }

    /** The nanoseconds of silence after which {@link #advance} may get further. */
    long patience() {
        if (greatest == TimeGrid.NONE || (isIdle(lastRow) && closed >= afterAll())) {
            return Long.MAX_VALUE;
        } else if (isIdle(lastRow)) {
            long units = closed - greatest + closings.step() + time.lateness();
            return Math.max(1, units * time.unitNanos() - (now - lastRow));
        }
        long earliest = isIdle(0) ? lastRow : 0;
        for (Partition partition : partitions.values()) {
            earliest = isIdle(partition.lastRow) ? earliest : Math.min(earliest, partition.lastRow);
        }
        return time.idleNanos() - (now - earliest);
    }
}
