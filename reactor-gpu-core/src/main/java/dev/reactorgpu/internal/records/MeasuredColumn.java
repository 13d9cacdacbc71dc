package dev.reactorgpu.internal.records;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Owned;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Values on the heap whose size as a column is known. So they are copied only once, into the memory that the table keeps. */
public final class MeasuredColumn {
    private final Shape shape;
    private final @Nullable Object[] rows;
    private final int[] offsets;
    private final Consumer<ArrowBuf> writeData;
    private final List<MeasuredColumn> children;

    private MeasuredColumn(
            Shape shape,
            @Nullable Object[] rows,
            int[] offsets,
            Consumer<ArrowBuf> writeData,
            List<MeasuredColumn> children) {
        this.shape = shape;
        this.rows = rows;
        this.offsets = offsets;
        this.writeData = writeData;
        this.children = children;
    }

    /** Here and below, {@code rows} only says how many there are and which are null. */
    static MeasuredColumn fixed(Layout layout, @Nullable Object[] rows, Consumer<ArrowBuf> writeData) {
        Shape shape = new Shape(layout, rows.length, nulls(rows), (long) rows.length * layout.width(), List.of());
        return new MeasuredColumn(shape, rows, new int[0], writeData, List.of());
    }

    static MeasuredColumn withoutNulls(Layout layout, int length, Consumer<ArrowBuf> writeData) {
        Shape shape = new Shape(layout, length, 0, (long) length * layout.width(), List.of());
        return new MeasuredColumn(shape, new Object[0], new int[0], writeData, List.of());
    }

    static MeasuredColumn bytes(@Nullable Object[] rows, int[] offsets, Consumer<ArrowBuf> writeData) {
        Shape shape = new Shape(Layout.BYTES, rows.length, nulls(rows), offsets[rows.length], List.of());
        return new MeasuredColumn(shape, rows, offsets, writeData, List.of());
    }

    static MeasuredColumn list(@Nullable Object[] rows, int[] offsets, MeasuredColumn elements) {
        return nested(Layout.Kind.LIST, rows, offsets, List.of(elements));
    }

    static MeasuredColumn struct(@Nullable Object[] rows, List<MeasuredColumn> children) {
        return nested(Layout.Kind.STRUCT, rows, new int[0], children);
    }

    private static MeasuredColumn nested(
            Layout.Kind kind, @Nullable Object[] rows, int[] offsets, List<MeasuredColumn> children) {
        List<Shape> shapes = children.stream().map(child -> child.shape).toList();
        Layout layout = new Layout(kind, 0, shapes.stream().map(Shape::layout).toList());
        return new MeasuredColumn(
                new Shape(layout, rows.length, nulls(rows), 0, shapes), rows, offsets, data -> {}, children);
    }

    private static int nulls(@Nullable Object[] rows) {
        int count = 0;
        for (Object row : rows) {
            count += row == null ? 1 : 0;
        }
        return count;
    }

    /** Writes the children of this struct as a table, in one block that it asks of {@code memory}. */
    public HostTable toTable(LongFunction<ArrowBuf> memory) {
        try (Owned owned = new Owned()) {
            HostTable table = owned.add(Shape.allocate(shape.length(), shape.children(), memory));
            writeChildren(table.columns());
            return owned.handOver(table);
        }
    }

    private void writeChildren(List<HostColumn> targets) {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).write(targets.get(i));
        }
    }

    private void write(HostColumn target) {
        if (shape.nullCount() > 0) {
            target.validity().setOne(0L, target.validity().capacity());
            for (int row = 0; row < rows.length; row++) {
                if (rows[row] == null) {
                    Buffers.setNull(target.validity(), row);
                }
            }
        }
        for (int i = 0; i < offsets.length; i++) {
            target.offsets().setInt(4L * i, offsets[i]);
        }
        writeData.accept(target.data());
        writeChildren(target.children());
    }
}
