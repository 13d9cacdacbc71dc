package dev.reactorgpu.internal.records;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The entries of maps. */
public final class EntryEncoder implements ColumnEncoder {
    private final Field map;
    private final ColumnEncoder key;
    private final ColumnEncoder value;

    private EntryEncoder(Field map, ColumnEncoder key, ColumnEncoder value) {
        this.map = map;
        this.key = key;
        this.value = value;
    }

    /** The encoder of the whole maps. */
    public static ColumnEncoder maps(String name, ColumnEncoder key, ColumnEncoder value) {
        Field map = Types.map(name, true, key.field(), value.field());
        return new ListEncoder(map, new EntryEncoder(map, key, value), whole -> ((Map<?, ?>) whole).entrySet());
    }

    @Override
    public Field field() {
        return map.getChildren().get(0);
    }

    @Override
    public long fixedBytes() {
        return key.fixedBytes() + value.fixedBytes();
    }

    @Override
    public boolean hasVariableSize() {
        return key.hasVariableSize() || value.hasVariableSize();
    }

    @Override
    public long variableBytes(Object item) {
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
        return key.bytes(entry.getKey()) + value.bytes(entry.getValue()) - fixedBytes();
    }

    @Override
    public MeasuredColumn measure(@Nullable Object[] entries) {
        @Nullable Object[] keys = new Object[entries.length];
        @Nullable Object[] values = new Object[entries.length];
        for (int i = 0; i < entries.length; i++) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) requireNonNull(entries[i]);
            keys[i] = entry.getKey();
            values[i] = entry.getValue();
            if (keys[i] == null) {
                throw new GpuException("Column \"" + map.getName() + "\" is a map, which cannot hold a null key.");
            }
        }
        return MeasuredColumn.struct(entries, List.of(key.measure(keys), value.measure(values)));
    }
}
