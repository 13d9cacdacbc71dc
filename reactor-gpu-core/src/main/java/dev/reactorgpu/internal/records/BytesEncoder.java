package dev.reactorgpu.internal.records;

import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Text and bytes. A value is encoded once to measure it and again to write it, so that the heap never holds a second copy of the column.
 *
 * @param estimate a value's size, without encoding it
 */
public record BytesEncoder(Field field, Function<Object, byte[]> encode, ToIntFunction<Object> estimate)
        implements VariableSizeEncoder {

    @Override
    public long variableBytes(Object value) {
        return estimate.applyAsInt(value);
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] values) {
        int[] offsets = RowOffsets.of(field, values, value -> encode.apply(value).length);
        return MeasuredColumn.bytes(values, offsets, data -> {
            for (int row = 0; row < values.length; row++) {
                Object value = values[row];
                if (value != null && offsets[row + 1] > offsets[row]) {
                    data.setBytes(offsets[row], encode.apply(value));
                }
            }
        });
    }
}
