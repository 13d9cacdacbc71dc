package dev.reactorgpu.internal.host;

import dev.reactorgpu.error.GpuException;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Copies Arrow vectors into a host table. Whatever lies under a null is left behind. */
public final class ArrowImport {
    private ArrowImport() {}

    /** Borrows {@code root}. The schema must be the root's own after {@link Types#normalize}. */
    public static HostTable copy(VectorSchemaRoot root, Schema schema, BufferAllocator allocator) {
        int rows = root.getRowCount();
        try (TableBuilder table = new TableBuilder(schema.getFields(), allocator)) {
            for (int i = 0; i < schema.getFields().size(); i++) {
                FieldVector vector = root.getVector(i);
                if (vector.getValueCount() != rows) {
                    throw new GpuException("Column \"" + vector.getName() + "\" has " + vector.getValueCount()
                            + " values, but its table has " + rows + " rows.");
                }
                copier(vector, table.column(i)).copy(0, rows);
            }
            return table.build(rows);
        }
    }

    /** Some rows of a borrowed vector, whose normalised type is the field's. */
    public static HostColumn copy(FieldVector vector, Field field, int from, int to, BufferAllocator allocator) {
        try (ColumnBuilder column = new ColumnBuilder(Layout.of(field), allocator)) {
            copier(vector, column).copy(from, to);
            return column.build();
        }
    }

    private interface Copier {
        void copy(int from, int to);
    }

    private static Copier copier(ValueVector vector, ColumnBuilder target) {
        if (vector instanceof ExtensionTypeVector<?> extension) {
            return copier(extension.getUnderlyingVector(), target);
        }
        int width = target.layout().width();
        if (vector instanceof BaseFixedWidthVector fixed
                && fixed.getTypeWidth() == width
                && width > 0
                && fixed.getNullCount() == 0) {
            return (from, to) -> {
                target.data().append(fixed.getDataBuffer(), (long) from * width, (long) (to - from) * width);
                target.endRows(to - from);
            };
        }
        IntConsumer value = valueCopier(vector, target);
        return (from, to) -> {
            for (int row = from; row < to; row++) {
                if (vector.isNull(row)) {
                    target.appendNull();
                } else {
                    value.accept(row);
                    target.endRow();
                }
            }
        };
    }

    private static IntConsumer valueCopier(ValueVector vector, ColumnBuilder target) {
        GrowingBuffer data = target.data();
        if (vector instanceof NullVector) {
            return row -> {};
        } else if (vector instanceof BitVector bits) {
            return row -> data.append(new byte[] {(byte) bits.get(row)}, 0, 1);
        } else if (vector instanceof BaseFixedWidthVector fixed) {
            // A narrow decimal keeps the low bytes of Arrow's 16.
            int stride = fixed.getTypeWidth();
            int width = target.layout().hasOffsets() ? stride : target.layout().width();
            return row -> data.append(fixed.getDataBuffer(), (long) row * stride, width);
        } else if (vector instanceof VariableWidthFieldVector variable) {
            return row -> {
                byte[] bytes = variable.get(row);
                data.append(bytes, 0, bytes.length);
            };
        } else if (vector instanceof StructVector struct) {
            List<Copier> children = IntStream.range(0, struct.size())
                    .mapToObj(i -> copier(struct.getChildByOrdinal(i), target.child(i)))
                    .toList();
            return row -> children.forEach(child -> child.copy(row, row + 1));
        }
        Copier elements = copier(((FieldVector) vector).getChildrenFromFields().get(0), target.child(0));
        if (vector instanceof LargeListVector list) {
            return row -> elements.copy(
                    Math.toIntExact(list.getElementStartIndex(row)), Math.toIntExact(list.getElementEndIndex(row)));
        }
        BaseListVector list = (BaseListVector) vector;
        return row -> elements.copy(list.getElementStartIndex(row), list.getElementEndIndex(row));
    }
}
