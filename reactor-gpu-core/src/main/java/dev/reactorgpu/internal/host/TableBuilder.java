package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** A {@link ColumnBuilder} for each field. */
public final class TableBuilder implements Resource {
    private final List<ColumnBuilder> columns;

    public TableBuilder(List<Field> fields, BufferAllocator allocator) {
        columns = fields.stream()
                .map(field -> new ColumnBuilder(Layout.of(field), allocator))
                .toList();
    }

    public ColumnBuilder column(int index) {
        return columns.get(index);
    }

    public long bytes() {
        return columns.stream().mapToLong(ColumnBuilder::bytes).sum();
    }

    /** Hands the rows to the caller and starts again. */
    public HostTable build(int rows) {
        try (Owned owned = new Owned()) {
            List<HostColumn> built = new ArrayList<>();
            for (ColumnBuilder column : columns) {
                if (column.length() != rows) {
                    throw new IllegalStateException("A column has " + column.length() + " rows instead of " + rows);
                }
                built.add(owned.add(column.build()));
            }
            return owned.handOver(new HostTable(rows, built));
        }
    }

    @Override
    public void close() {
        columns.forEach(ColumnBuilder::close);
    }
}
