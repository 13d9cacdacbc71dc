package dev.reactorgpu.spark.internal.block;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a table between two processes: the columns' buffers as they lie on the device, and no schema. Blocks live only while
 * an application runs, so the format has no version.
 *
 * @param number how many blocks its task made before it
 * @param continued whether the task's next block has more rows of the same table
 * @param size the bytes of its buffers
 * @param payload the buffers, or if it is {@code stored}, their address in a {@link BlockStore}
 * @param limits if its rows are sorted, the keys of the first and the last
 */
@SuppressWarnings("ArrayRecordComponent")
public record Block(
        int number,
        boolean continued,
        int rows,
        long size,
        byte[] shapes,
        boolean stored,
        byte[] payload,
        @Nullable Block limits) {
    private static final int HEADER_BYTES = 26;
    private static final int SHAPE_BYTES = 16;

    /** Copies the table to the heap. */
    public static Block of(HostTable table) {
        ByteBuffer payload = ByteBuffer.allocate(heapBytes(table.bytes()));
        table.views().forEach(payload::put);
        return of(table, false, payload.array());
    }

    /** Writes the table to the store. */
    public static Block stored(HostTable table, BlockStore store) {
        return of(table, true, store.write(table.views()));
    }

    private static Block of(HostTable table, boolean stored, byte[] payload) {
        ByteBuffer shapes = ByteBuffer.allocate(SHAPE_BYTES * (table.buffers().size() / 3));
        Shape.of(table).forEach(shape -> put(shape, shapes));
        return new Block(0, false, table.rows(), table.bytes(), shapes.array(), stored, payload, null);
    }

    private static void put(Shape shape, ByteBuffer out) {
        out.putInt(shape.length()).putInt(shape.nullCount()).putLong(shape.dataBytes());
        shape.children().forEach(child -> put(child, out));
    }

    private static int heapBytes(long bytes) {
        if (bytes > Integer.MAX_VALUE - 16) {
            throw new GpuException("A row of " + Sizes.format(bytes) + " is too large to send between executors.");
        }
        return (int) bytes;
    }

    public Block numbered(int position, boolean more) {
        return new Block(position, more, rows, size, shapes, stored, payload, limits);
    }

    public Block within(@Nullable Block keys) {
        return new Block(number, continued, rows, size, shapes, stored, payload, keys);
    }

    /** What it counts for in a stage's output. That is never 0, even without columns. */
    public long bytes() {
        return HEADER_BYTES + shapes.length + size;
    }

    /** The same block with its buffers on the heap. */
    public Block fetched(BlockSource source) {
        if (!stored) {
            return this;
        }
        ByteBuffer buffers = ByteBuffer.allocate(heapBytes(size));
        source.read(payload, List.of(buffers));
        return new Block(number, continued, rows, size, shapes, false, buffers.array(), limits);
    }

    /** Makes the table in one piece of this memory. The caller owns it. */
    public HostTable open(Schema schema, BlockSource source, LongFunction<ArrowBuf> memory) {
        try (Owned owned = new Owned()) {
            HostTable table = owned.add(
                    Shape.allocate(rows, shapes(Layout.of(schema.getFields()), ByteBuffer.wrap(shapes)), memory));
            if (table.bytes() != size) {
                throw new IllegalStateException("A block does not have the columns " + schema);
            }
            if (stored) {
                source.read(payload, table.views());
            } else {
                int at = 0;
                for (ByteBuffer view : table.views()) {
                    view.put(payload, at, view.capacity());
                    at += view.capacity();
                }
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

    /** The record that goes into Spark's shuffle. */
    public byte[] encode() {
        byte[] keys = limits == null ? new byte[0] : limits.encode();
        return ByteBuffer.allocate(heapBytes((long) HEADER_BYTES + shapes.length + payload.length + keys.length))
                .putInt(number)
                .put((byte) (continued ? 1 : 0))
                .putInt(rows)
                .putLong(size)
                .putInt(shapes.length)
                .put(shapes)
                .put((byte) (stored ? 1 : 0))
                .putInt(payload.length)
                .put(payload)
                .put(keys)
                .array();
    }

    public static Block decode(byte[] record) {
        return decode(ByteBuffer.wrap(record));
    }

    private static Block decode(ByteBuffer in) {
        return new Block(
                in.getInt(),
                in.get() != 0,
                in.getInt(),
                in.getLong(),
                array(in),
                in.get() != 0,
                array(in),
                in.hasRemaining() ? decode(in) : null);
    }

    private static byte[] array(ByteBuffer in) {
        byte[] array = new byte[in.getInt()];
        in.get(array);
        return array;
    }
}
