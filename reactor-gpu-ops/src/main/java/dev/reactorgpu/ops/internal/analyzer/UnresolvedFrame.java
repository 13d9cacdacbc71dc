package dev.reactorgpu.ops.internal.analyzer;

import java.math.BigDecimal;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A window's frame as the user wrote it. A null end is that of the partition.
 *
 * @param byKey whether the distances are along the sort key, and not in rows
 */
public record UnresolvedFrame(
        boolean byKey, @Nullable Distance start, @Nullable Distance end) {
    public static final UnresolvedFrame WHOLE = new UnresolvedFrame(false, null, null);

    /** From the current row in the window's order. Elapsed time is in seconds. */
    public record Distance(BigDecimal amount, boolean isTime) {
        public static final Distance ZERO = new Distance(BigDecimal.ZERO, false);

        public Distance {
            amount = amount.stripTrailingZeros();
            isTime &= amount.signum() != 0;
        }

        Distance negated() {
            return new Distance(amount.negate(), isTime);
        }

        @Override
        public String toString() {
            return amount.toPlainString() + (isTime ? " s" : "");
        }
    }

    public UnresolvedFrame {
        if (start != null && end != null) {
            if (start.isTime != end.isTime && start.amount.signum() * end.amount.signum() != 0) {
                throw new IllegalArgumentException("A frame cannot have both a number and a Duration as its ends.");
            } else if (start.amount.compareTo(end.amount) > 0) {
                throw new IllegalArgumentException("A frame cannot start at " + start + " and end at " + end
                        + ". An end before the current row is negative.");
            }
        }
    }

    /** The rows up to so many after the current one. */
    static UnresolvedFrame rowsUpTo(long end) {
        return new UnresolvedFrame(false, null, new Distance(BigDecimal.valueOf(end), false));
    }

    boolean isWhole() {
        return start == null && end == null;
    }

    /** Whether each end is that of the partition or that of the rows that tie with the current one. */
    boolean endsAtTies() {
        return byKey && Stream.of(start, end).allMatch(distance -> distance == null || distance.equals(Distance.ZERO));
    }

    /** The same rows in the opposite order. */
    UnresolvedFrame reversed() {
        return new UnresolvedFrame(byKey, end == null ? null : end.negated(), start == null ? null : start.negated());
    }

    @Override
    public String toString() {
        return (byKey ? "range(" : "rows(") + Objects.toString(start, "unbounded") + ", "
                + Objects.toString(end, "unbounded") + ")";
    }
}
