package dev.reactorgpu.ops.internal.kernel;

import dev.reactorgpu.ops.internal.expr.ValueType;
import org.jspecify.annotations.Nullable;

/** So many integers, from the least on. */
public record KeyRange(long least, long count) {
    /** Null if there are none, or more than {@code most}. */
    public static @Nullable KeyRange between(long least, long greatest, long most) {
        return least <= greatest && Long.compareUnsigned(greatest - least, most) < 0
                ? new KeyRange(least, greatest - least + 1)
                : null;
    }

    /** Whether the type's values are stored as signed integers of at most 64 bits. */
    public static boolean suits(ValueType type) {
        return type.isComparable()
                && type.width() > 0
                && type.width() <= Long.BYTES
                && !type.isUnsigned()
                && !type.is(ValueType.Kind.FLOAT)
                && !type.is(ValueType.Kind.NULL)
                && !type.is(ValueType.Kind.BINARY);
    }
}
