package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedFrame;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The rows of its partition that a window function sees for each row. Both ends are included. A negative end lies before the row in
 * the window's order, a positive one after it, and {@link #UNBOUNDED} is the partition's start or end. Immutable.
 */
public final class WindowFrame {
    public static final long UNBOUNDED = Long.MAX_VALUE;

    public static final WindowFrame PARTITION = rows(UNBOUNDED, UNBOUNDED);

    final UnresolvedFrame unresolved;

    private WindowFrame(UnresolvedFrame unresolved) {
        this.unresolved = unresolved;
    }

    /** Counts rows, so {@code rows(-6, 0)} is the row and the six before it. An end is less than 2^31 rows away. */
    public static WindowFrame rows(long from, long to) {
        return new WindowFrame(new UnresolvedFrame(false, rowCount(from), rowCount(to)));
    }

    /**
     * Measures along the window's one sort key, so {@code range(Duration.ofDays(-6), 0)} is the last seven dates. An end is a number,
     * which counts days for a date, or a {@code Duration} of elapsed time. 0 includes the rows that tie with this one, for any keys.
     */
    public static WindowFrame range(Object from, Object to) {
        return new WindowFrame(new UnresolvedFrame(true, distance(from), distance(to)));
    }

    private static UnresolvedFrame.@Nullable Distance rowCount(long rows) {
        UnresolvedFrame.Distance distance = distance(rows);
        if (distance != null && (rows < -Integer.MAX_VALUE || rows > Integer.MAX_VALUE)) {
            throw new IllegalArgumentException(
                    "A frame's end must be less than 2^31 rows away, or UNBOUNDED, but is " + rows + ".");
        }
        return distance;
    }

    private static UnresolvedFrame.@Nullable Distance distance(Object end) {
        if (end.equals(UNBOUNDED)) {
            return null;
        } else if (end.equals(-UNBOUNDED)) {
            throw new IllegalArgumentException(
                    "UNBOUNDED takes no sign. As the first end of a frame, it is the partition's start.");
        } else if (end instanceof Duration time) {
            return new UnresolvedFrame.Distance(
                    BigDecimal.valueOf(time.getSeconds()).add(BigDecimal.valueOf(time.getNano(), 9)), true);
        } else if (end instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new UnresolvedFrame.Distance(new BigDecimal(number.toString()), false);
        }
        throw new IllegalArgumentException(
                "A frame's end must be a finite number, a Duration or UNBOUNDED, but is " + end + ".");
    }

    @Override
    public String toString() {
        return unresolved.toString();
    }
}
