package dev.reactorgpu.internal.records;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Primitive arrays, with one copy for each. */
public record ArrayEncoder(Field field, PrimitiveArray kind) implements VariableSizeEncoder {
    public static ArrayEncoder of(String name, PrimitiveArray kind) {
        return new ArrayEncoder(Types.list(name, true, Field.notNullable(name, kind.element)), kind);
    }

    @Override
    public long variableBytes(Object array) {
        return (long) kind.width * kind.length(array);
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] arrays) {
        int[] offsets = RowOffsets.of(field, arrays, kind::length);
        MeasuredColumn elements =
                MeasuredColumn.withoutNulls(Layout.fixed(kind.width), offsets[arrays.length], data -> {
                    DataWindow window = new DataWindow(field.getName(), data);
                    for (int row = 0; row < arrays.length; row++) {
                        Object array = arrays[row];
                        if (array != null) {
                            kind.write(array, window.at((long) kind.width * offsets[row], variableBytes(array)));
                        }
                    }
                });
        return MeasuredColumn.list(arrays, offsets, elements);
    }
}
