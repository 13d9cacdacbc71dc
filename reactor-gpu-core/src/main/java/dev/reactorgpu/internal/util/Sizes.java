package dev.reactorgpu.internal.util;

import java.util.Locale;

/** Spells byte counts for messages. */
public final class Sizes {
    public static final long KIB = 1L << 10;
    public static final long MIB = 1L << 20;
    public static final long GIB = 1L << 30;

    private Sizes() {}

    public static String format(long bytes) {
        if (bytes < KIB) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(
                Locale.ROOT, "%.1f %siB", bytes / (double) (1L << (10 * power)), "KMGTPE".charAt(power - 1));
    }

    public static long clamp(long value, long least, long most) {
        return Math.max(least, Math.min(most, value));
    }

    public static long roundUp(long value, long multiple) {
        return (value + multiple - 1) / multiple * multiple;
    }

    /** Returns the value of a setting, which must be above zero. */
    public static long positive(String setting, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException(setting + " must be positive, but is " + value + ".");
        }
        return value;
    }
}
