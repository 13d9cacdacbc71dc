package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.analyzer.EventTimeAnalyzer;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Says when each row of a stream happened, and how long to wait for rows that come out of order. Immutable.
 *
 * <p>The watermark is the greatest time so far, less the allowed lateness. It moves after each table of the input. A window closes when the
 * watermark reaches its end. A row is late if its time is null or before the end of a closed window. Late rows are in no result, but they
 * count in {@link dev.reactorgpu.GpuStats#lateRows} and go to {@link #onLate}. Rows that a plan scans from files have no watermark, and so are late
 * only without a time.
 */
public final class EventTime {
    private static final Duration DEFAULT_IDLE = Duration.ofSeconds(10);

    /** Sums of a few such lengths fit in a count of nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_525);

    final EventTimeAnalyzer.TimeSpec spec;

    private EventTime(EventTimeAnalyzer.TimeSpec spec) {
        this.spec = spec;
    }

    /** Takes a column of timestamps. No lateness is allowed until {@link #allowedLateness} says so. */
    public static EventTime of(String column) {
        return new EventTime(
                new EventTimeAnalyzer.TimeSpec(requireNonNull(column), Duration.ZERO, DEFAULT_IDLE, null, 1, null));
    }

    /** How far a row may be behind the greatest time so far. Every result comes that much later. */
    public EventTime allowedLateness(Duration lateness) {
        return new EventTime(new EventTimeAnalyzer.TimeSpec(
                spec.column(),
                checked("allowedLateness", lateness, true),
                spec.idle(),
                spec.partition(),
                spec.partitions(),
                spec.onLate()));
    }

    /**
     * Once no row has come for this long, event time is taken to have run on with the clock since the last one, so that windows close
     * in a quiet stream. Time under backpressure does not count. It must be longer than a busy source's pauses, such as its batching
     * delay. The default is 10 seconds, on Reactor's parallel scheduler.
     */
    public EventTime idleAfter(Duration silence) {
        return new EventTime(new EventTimeAnalyzer.TimeSpec(
                spec.column(),
                spec.lateness(),
                checked("idleAfter", silence, false),
                spec.partition(),
                spec.partitions(),
                spec.onLate()));
    }

    /**
     * For a source whose partitions are read at different speeds, as Kafka's are: the watermark follows the one that is furthest behind.
     * One that has been {@linkplain #idleAfter idle} is not waited for.
     *
     * @param count how many values the column has. More are an error
     */
    public EventTime partitionedBy(String column, int count) {
        return new EventTime(new EventTimeAnalyzer.TimeSpec(
                spec.column(),
                spec.lateness(),
                spec.idle(),
                requireNonNull(column),
                (int) Sizes.positive("The count of partitions", count),
                spec.onLate()));
    }

    /**
     * Gives the late rows, with all their columns, to a listener, on a thread that may block. The step waits for it, and fails if it
     * throws. A restart may repeat those that came after the stored position.
     *
     * @param listener only borrows each table, and can keep it with {@link GpuTable#share}
     */
    public EventTime onLate(Consumer<GpuTable> listener) {
        return new EventTime(new EventTimeAnalyzer.TimeSpec(
                spec.column(),
                spec.lateness(),
                spec.idle(),
                spec.partition(),
                spec.partitions(),
                requireNonNull(listener)));
    }

    static Duration checked(String setting, Duration length, boolean mayBeZero) {
        if (length.isNegative() || (length.isZero() && !mayBeZero) || length.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(setting + " must be " + (mayBeZero ? "from 0" : "positive and")
                    + " up to 100 years, but is " + length + ".");
        }
        return length;
    }

    @Override
    public String toString() {
        return "EventTime[" + spec.column() + ", lateness " + spec.lateness() + ", idle after " + spec.idle()
                + (spec.partition() == null ? "" : ", " + spec.partitions() + " partitions by " + spec.partition())
                + "]";
    }
}
