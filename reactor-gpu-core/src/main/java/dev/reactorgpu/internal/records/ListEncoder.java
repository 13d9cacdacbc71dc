package dev.reactorgpu.internal.records;

import dev.reactorgpu.internal.host.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Lists, arrays of objects, and maps as lists of their entries.
 *
 * @param items gives a view of a value's elements
 */
public record ListEncoder(Field field, ColumnEncoder element, Function<Object, Collection<?>> items)
        implements VariableSizeEncoder {

    public static ListEncoder of(String name, ColumnEncoder element, Function<Object, Collection<?>> items) {
        return new ListEncoder(Types.list(name, true, element.field()), element, items);
    }

    @Override
    public long variableBytes(Object value) {
        Collection<?> elements = items.apply(value);
        long bytes = elements.size() * element.fixedBytes();
        if (element.hasVariableSize()) {
            for (Object item : elements) {
                bytes += item == null ? 0 : element.variableBytes(item);
            }
        }
        return bytes;
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] values) {
        List<@Nullable Object> elements = new ArrayList<>();
        int[] offsets = RowOffsets.of(field, values, value -> {
            int before = elements.size();
            elements.addAll(items.apply(value));
            return elements.size() - before;
        });
        return MeasuredColumn.list(values, offsets, element.measure(elements.toArray()));
    }
}
