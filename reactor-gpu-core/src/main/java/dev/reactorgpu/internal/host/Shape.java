package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Sizes;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;

/** All of a column but its bytes: enough to allocate a copy of it. */
public record Shape(Layout layout, int length, int nullCount, long dataBytes, List<Shape> children) {
    private static final int ALIGNMENT = 64;

    public static List<Shape> of(HostTable table) {
        return table.columns().stream().map(Shape::of).toList();
    }

    private static Shape of(HostColumn column) {
        return new Shape(
                column.layout(),
                column.length(),
                column.nullCount(),
                column.data().capacity(),
                column.children().stream().map(Shape::of).toList());
    }

    /** Makes an unfilled table in one block, which it asks of {@code memory}. */
    public static HostTable allocate(int rows, List<Shape> shapes, LongFunction<ArrowBuf> memory) {
        long total = shapes.stream().mapToLong(Shape::paddedBytes).sum();
        try (ArrowBuf block = memory.apply(Math.max(total, ALIGNMENT))) {
            long[] position = {0};
            return new HostTable(
                    rows,
                    shapes.stream().map(shape -> shape.carve(block, position)).toList());
        }
    }

    private long validityBytes() {
        return nullCount == 0 ? 0 : Buffers.bitmapBytes(length);
    }

    private long offsetBytes() {
        return layout.hasOffsets() ? 4 * (length + 1L) : 0;
    }

    private long paddedBytes() {
        return Sizes.roundUp(validityBytes(), ALIGNMENT)
                + Sizes.roundUp(offsetBytes(), ALIGNMENT)
                + Sizes.roundUp(dataBytes, ALIGNMENT)
                + children.stream().mapToLong(Shape::paddedBytes).sum();
    }

    private HostColumn carve(ArrowBuf block, long[] position) {
        return new HostColumn(
                layout,
                length,
                nullCount,
                carve(block, position, validityBytes()),
                carve(block, position, offsetBytes()),
                carve(block, position, dataBytes),
                children.stream().map(child -> child.carve(block, position)).toList());
    }

    private static ArrowBuf carve(ArrowBuf block, long[] position, long bytes) {
        ArrowBuf slice = block.slice(position[0], bytes);
        slice.getReferenceManager().retain();
        position[0] += Sizes.roundUp(bytes, ALIGNMENT);
        return slice;
    }
}
