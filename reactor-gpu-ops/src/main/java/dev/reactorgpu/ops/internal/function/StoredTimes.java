package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.time.Duration;
import java.time.ZoneOffset;

/** Timestamps as the integers that they are stored as, for steps that compute with those. */
public final class StoredTimes {
    private StoredTimes() {}

    public static Term of(TermBuilder t, Term timestamp) {
        return Moments.stored(t, timestamp);
    }

    public static Term toTimestamp(TermBuilder t, Term stored, ValueType type) {
        return Moments.fromStored(t, stored, type);
    }

    /** The time that one step of the integer stands for. */
    public static Duration unit(ValueType timestamp) {
        return Moments.tick(timestamp);
    }

    /** Where spans are counted from, as in {@code bucket}. */
    public static long origin(ValueType timestamp) {
        return Duration.ofSeconds(BucketFunctions.ORIGIN.toEpochSecond(ZoneOffset.UTC))
                .dividedBy(unit(timestamp));
    }
}
