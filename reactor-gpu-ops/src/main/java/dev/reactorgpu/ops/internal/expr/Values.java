package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.HostColumn;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Single values on the host. A value is a {@code Boolean}, a {@code Double}, a {@code BigDecimal} of its type's scale, a {@code String}
 * (with one character for each byte if it is binary), a {@link Cell}, a {@link FloatList}, or else a {@code Long} of the stored integer.
 */
public final class Values {
    private Values() {}

    /** The values of a column or of a term. */
    public interface Reader {
        @Nullable
        Object at(int row);
    }

    /** A value that cannot be compared, such as a list, where it lies. */
    public record Cell(HostColumn column, int row) {}

    /** The order of all comparisons and sorts: NaN equals itself and is the largest, and -0.0 equals 0.0. */
    public static int compare(Object left, Object right) {
        if (left instanceof Long value) {
            return value.compareTo((Long) right);
        } else if (left instanceof BigDecimal value) {
            return value.compareTo((BigDecimal) right);
        } else if (left instanceof Double value) {
            return Double.compare(value + 0.0, (Double) right + 0.0);
        } else if (left instanceof Boolean value) {
            return value.compareTo((Boolean) right);
        }
        return compareCodePoints((String) left, (String) right);
    }

    private static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    /** Bytes that are not UTF-8 do not survive the way through a Java string. */
    public static boolean mayBeGarbled(@Nullable Object value) {
        return value instanceof String text && text.indexOf('\uFFFD') >= 0;
    }

    /** An integer or a decimal as a decimal. */
    public static BigDecimal exact(Object value) {
        return value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
    }
}
