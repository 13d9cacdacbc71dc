package dev.reactorgpu.internal.host;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.Schema;

/** Presents a host table as Arrow vectors, sharing every buffer whose layout is already Arrow's. */
public final class ArrowExport {
    private ArrowExport() {}

    /** Borrows {@code table}, whose memory must come from {@code allocator}. The caller owns the result. */
    public static VectorSchemaRoot share(HostTable table, Schema schema, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            VectorSchemaRoot root = owned.add(VectorSchemaRoot.create(schema, allocator));
            for (int i = 0; i < table.columns().size(); i++) {
                load(table.column(i), root.getVector(i), allocator);
            }
            root.setRowCount(table.rows());
            return owned.handOver(root);
        }
    }

    private static void load(HostColumn column, FieldVector vector, BufferAllocator allocator) {
        try (Owned temporary = new Owned()) {
            List<ArrowBuf> buffers = new ArrayList<>();
            if (!(vector instanceof NullVector)) {
                buffers.add(column.validity());
            }
            if (vector instanceof BitVector) {
                buffers.add(temporary.add(bits(column, allocator)));
            } else if (vector instanceof BaseFixedWidthVector fixed) {
                int width = fixed.getTypeWidth();
                buffers.add(
                        width == column.layout().width()
                                ? column.data()
                                : temporary.add(spread(column, width, allocator)));
            } else if (column.layout().hasOffsets()) {
                buffers.add(column.offsets());
                if (column.children().isEmpty()) {
                    buffers.add(column.data());
                }
            }
            vector.loadFieldBuffers(new ArrowFieldNode(column.length(), column.nullCount()), buffers);
        }
        for (int i = 0; i < column.children().size(); i++) {
            load(column.child(i), vector.getChildrenFromFields().get(i), allocator);
        }
    }

    private static ArrowBuf bits(HostColumn column, BufferAllocator allocator) {
        ArrowBuf bits = zeroes(Buffers.bitmapBytes(column.length()), allocator);
        for (int row = 0; row < column.length(); row++) {
            if (column.getLong(row) != 0) {
                BitVectorHelper.setBit(bits, row);
            }
        }
        return bits;
    }

    /** Gives every row {@code width} bytes: for narrow decimals, and for fixed-size values that have offsets here. */
    private static ArrowBuf spread(HostColumn column, int width, BufferAllocator allocator) {
        ArrowBuf values = zeroes((long) column.length() * width, allocator);
        for (int row = 0; row < column.length(); row++) {
            long at = (long) row * width;
            if (!column.layout().hasOffsets()) {
                long value = column.getLong(row);
                values.setLong(at, value);
                values.setLong(at + 8, value >> 63);
            } else if (!column.isNull(row)) {
                int length = column.offset(row + 1) - column.offset(row);
                if (length != width) {
                    values.close();
                    throw new GpuException("A value of " + length + " bytes is in a column of width " + width + ".");
                }
                Buffers.copy(column.data(), column.offset(row), values, at, width);
            }
        }
        return values;
    }

    private static ArrowBuf zeroes(long bytes, BufferAllocator allocator) {
        return allocator.buffer(bytes).setZero(0, bytes);
    }
}
