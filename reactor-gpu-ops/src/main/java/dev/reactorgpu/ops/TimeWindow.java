package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.EventTimeAnalyzer;
import java.time.Duration;

/**
 * How rows are put into windows of their {@link EventTime}. A window includes its start and not its end. Immutable.
 *
 * <p>Windows of a fixed size are counted in UTC from Monday 2000-01-03, so minutes, hours, days and weeks start where they usually do.
 */
public final class TimeWindow {
    private static final int MOST_WINDOWS_OF_ROW = 4096;

    final EventTimeAnalyzer.WindowSpec spec;

    private TimeWindow(Duration size, Duration hop) {
        spec = new EventTimeAnalyzer.WindowSpec(size, hop);
    }

    /** Windows that follow each other, so that each row is in one. */
    public static TimeWindow tumbling(Duration size) {
        return hopping(size, size);
    }

    /** Windows that overlap: one starts at every hop. A row can be in at most 4,096. */
    public static TimeWindow hopping(Duration size, Duration hop) {
        EventTime.checked("A window's size", size, false);
        EventTime.checked("A hop", hop, false);
        if (hop.compareTo(size) > 0 || hop.multipliedBy(MOST_WINDOWS_OF_ROW).compareTo(size) < 0) {
            throw new IllegalArgumentException("A hop must be from a " + MOST_WINDOWS_OF_ROW
                    + "th of the window's size to all of it, but is " + hop + " for a size of " + size + ".");
        }
        return new TimeWindow(size, hop);
    }

    /** For each key, a window from a row to one gap after the last that follows with less than a gap between them. */
    public static TimeWindow session(Duration gap) {
        return new TimeWindow(EventTime.checked("A session's gap", gap, false), Duration.ZERO);
    }

    @Override
    public String toString() {
        if (spec.hop().isZero()) {
            return "session(" + spec.size() + ")";
        }
        return spec.hop().equals(spec.size())
                ? "tumbling(" + spec.size() + ")"
                : "hopping(" + spec.size() + ", " + spec.hop() + ")";
    }
}
