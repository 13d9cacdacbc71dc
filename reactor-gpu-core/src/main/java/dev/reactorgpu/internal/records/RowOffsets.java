package dev.reactorgpu.internal.records;

import dev.reactorgpu.error.GpuException;
import java.util.function.ToIntFunction;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Finds where each row's bytes or elements start. */
final class RowOffsets {
    private RowOffsets() {}

    /** A null is empty. The last offset is the total. */
    static int[] of(Field field, @Nullable Object[] values, ToIntFunction<Object> length) {
        int[] offsets = new int[values.length + 1];
        long end = 0;
        for (int row = 0; row < values.length; row++) {
            Object value = values[row];
            end += value == null ? 0 : length.applyAsInt(value);
            if (end >= Integer.MAX_VALUE) {
                throw new GpuException("Column \"" + field.getName() + "\" of one table cannot hold "
                        + (field.getChildren().isEmpty() ? "2 GiB of text or bytes." : "2^31 elements."));
            }
            offsets[row + 1] = (int) end;
        }
        return offsets;
    }
}
