package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Some rows of a table as bytes: a header, and then the columns' buffers as they lie on the device. It carries no schema.
 * Blocks live only while a job runs, so the format has no version.
 */
public record Block(byte[] bytes) {
    private static final int FIXED_HEADER = 9;
    private static final int COLUMN_HEADER = 16;

    /**
     * Borrows the table.
     *
     * @param number how many blocks its task made before it
     * @param continued whether the task's next block has more rows of the same table
     */
    static Block of(HostTable table, int number, boolean continued) {
        List<ArrowBuf> buffers = table.buffers();
        long size = FIXED_HEADER + (long) COLUMN_HEADER * (buffers.size() / 3) + table.bytes();
        if (size > Integer.MAX_VALUE - 16) {
            throw new GpuException("A row of " + Sizes.format(size) + " is too large to send between executors.");
        }
        ByteBuffer out = ByteBuffer.allocate((int) size)
                .putInt(number)
                .put((byte) (continued ? 1 : 0))
                .putInt(table.rows());
        Shape.of(table).forEach(shape -> put(shape, out));
        buffers.forEach(buffer -> out.put(Buffers.view(buffer, 0, (int) buffer.capacity())));
        return new Block(out.array());
    }

    public static Block withoutColumns(int rows) {
        return of(new HostTable(rows, List.of()), 0, false);
    }

    private static void put(Shape shape, ByteBuffer out) {
        out.putInt(shape.length()).putInt(shape.nullCount()).putLong(shape.dataBytes());
        shape.children().forEach(child -> put(child, out));
    }

    public int number() {
        return ByteBuffer.wrap(bytes).getInt(0);
    }

    boolean isContinued() {
        return bytes[4] != 0;
    }

    public int rows() {
        return ByteBuffer.wrap(bytes).getInt(5);
    }

    /** The caller owns the table. */
    public HostTable open(Schema schema, BufferAllocator allocator) {
        ByteBuffer in = ByteBuffer.wrap(bytes).position(FIXED_HEADER);
        try (Owned owned = new Owned()) {
            HostTable table =
                    owned.add(Shape.allocate(rows(), shapes(Layout.of(schema.getFields()), in), allocator::buffer));
            if (table.bytes() != in.remaining()) {
                throw new IllegalStateException("A block does not have the columns " + schema);
            }
            for (ArrowBuf buffer : table.buffers()) {
                int length = (int) buffer.capacity();
                Buffers.view(buffer, 0, length).put(bytes, in.position(), length);
                in.position(in.position() + length);
            }
            return owned.handOver(table);
        }
    }

    private static List<Shape> shapes(List<Layout> layouts, ByteBuffer in) {
        List<Shape> shapes = new ArrayList<>();
        for (Layout layout : layouts) {
            shapes.add(new Shape(layout, in.getInt(), in.getInt(), in.getLong(), shapes(layout.children(), in)));
        }
        return shapes;
    }
}
