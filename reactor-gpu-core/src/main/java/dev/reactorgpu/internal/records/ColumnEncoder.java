package dev.reactorgpu.internal.records;

import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Turns Java values of one type into a column. It is immutable. */
public interface ColumnEncoder {
    Field field();

    /** What every value takes in a table, without its validity. */
    long fixedBytes();

    /** Whether {@link #variableBytes} can be more than 0. */
    default boolean hasVariableSize() {
        return false;
    }

    /** What this value takes besides, where a character counts as one. */
    default long variableBytes(Object value) {
        return 0;
    }

    /** The values must stay as they are until the result has been written. */
    MeasuredColumn measure(@Nullable Object[] values);

    /** Both kinds of bytes together. */
    default long bytes(@Nullable Object value) {
        return fixedBytes() + (value == null ? 0 : variableBytes(value));
    }
}
