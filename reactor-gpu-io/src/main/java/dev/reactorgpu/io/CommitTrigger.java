package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.write.CommitLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * When a {@linkplain FileSink#writeRolling rolling write} commits: at whichever limit it reaches first. A commit takes whole tables, and
 * goes on to the next position if they have any, so it can exceed a limit. It is immutable.
 */
public final class CommitTrigger {
    final CommitLimits limits;
    final @Nullable Publisher<?> until;

    private CommitTrigger(CommitLimits limits, @Nullable Publisher<?> until) {
        this.limits = limits;
        this.until = until;
    }

    /** Commits this long after the first table since the last commit, whether more come or not, on Reactor's parallel scheduler. */
    public static CommitTrigger every(Duration interval) {
        if (interval.isNegative() || interval.isZero()) {
            throw new IllegalArgumentException("The interval of commits must be positive, but is " + interval + ".");
        }
        return new CommitTrigger(new CommitLimits(NANOSECONDS.convert(interval), Long.MAX_VALUE, Long.MAX_VALUE), null);
    }

    public CommitTrigger orRows(long rows) {
        return new CommitTrigger(
                new CommitLimits(limits.nanos(), Sizes.positive("orRows", rows), limits.bytes()), until);
    }

    /** Counts the tables' bytes in memory. Their files are usually smaller. */
    public CommitTrigger orBytes(long bytes) {
        return new CommitTrigger(
                new CommitLimits(limits.nanos(), limits.rows(), Sizes.positive("orBytes", bytes)), until);
    }

    /**
     * Ends the write gracefully when the publisher emits or completes. The write cancels its input, commits the tables that have come,
     * and completes. Rows that steps upstream still hold, as in open windows, are not written, and the stored position does not pass them.
     * An error of the publisher does the same, and then fails the write.
     */
    public CommitTrigger until(Publisher<?> stop) {
        return new CommitTrigger(limits, requireNonNull(stop));
    }

    @Override
    public String toString() {
        return "every " + Duration.ofNanos(limits.nanos())
                + (limits.rows() == Long.MAX_VALUE ? "" : " or " + limits.rows() + " rows")
                + (limits.bytes() == Long.MAX_VALUE ? "" : " or " + Sizes.format(limits.bytes()))
                + (until == null ? "" : ", until a signal");
    }
}
