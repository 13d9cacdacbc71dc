package dev.reactorgpu.internal.records;

import dev.reactorgpu.internal.host.Types;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Records. A primitive component goes into its column without being boxed. */
public final class StructEncoder implements ColumnEncoder {
    private final Field field;
    private final Component[] components;
    private final Component[] ofVariableSize;
    private final long fixedBytes;

    /** The encoder of a primitive component only gives its field. */
    public record Component(Accessor accessor, ColumnEncoder encoder) {
        private MeasuredColumn measure(@Nullable Object[] records) {
            if (accessor.isPrimitive()) {
                return FixedEncoder.of(encoder.field(), accessor::bits).measure(records);
            }
            @Nullable Object[] values = new Object[records.length];
            for (int row = 0; row < records.length; row++) {
                Object record = records[row];
                values[row] = record == null ? null : accessor.value(record);
            }
            return encoder.measure(values);
        }
    }

    public StructEncoder(String name, List<Component> parts) {
        field = Types.struct(
                name, true, parts.stream().map(part -> part.encoder.field()).toList());
        components = parts.toArray(Component[]::new);
        ofVariableSize =
                parts.stream().filter(part -> part.encoder.hasVariableSize()).toArray(Component[]::new);
        fixedBytes = parts.stream().mapToLong(part -> part.encoder.fixedBytes()).sum();
    }

    @Override
    public Field field() {
        return field;
    }

    @Override
    public long fixedBytes() {
        return fixedBytes;
    }

    @Override
    public boolean hasVariableSize() {
        return ofVariableSize.length > 0;
    }

    @Override
    public long variableBytes(Object record) {
        long bytes = 0;
        for (Component component : ofVariableSize) {
            Object value = component.accessor.value(record);
            bytes += value == null ? 0 : component.encoder.variableBytes(value);
        }
        return bytes;
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] records) {
        return MeasuredColumn.struct(
                records,
                Stream.of(components).map(part -> part.measure(records)).toList());
    }
}
