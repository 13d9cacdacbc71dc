package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * An immutable column in host memory. It owns one reference to each buffer, and each buffer has its exact size.
 *
 * <p>A buffer that the layout does not use is empty, and so is the validity of a column without nulls. A null list or
 * string is empty, and the children of a null struct are null.
 */
public record HostColumn(
        Layout layout,
        int length,
        int nullCount,
        ArrowBuf validity,
        ArrowBuf offsets,
        ArrowBuf data,
        List<HostColumn> children)
        implements Resource {

    public boolean isNull(int row) {
        // It does without ArrowBuf's check, as offset() does.
        return nullCount > 0
                && (MemoryUtil.getByte(validity.memoryAddress() + Objects.checkIndex(row >> 3, validity.capacity()))
                                        >> (row & 7)
                                & 1)
                        == 0;
    }

    /** Where the row's bytes or elements start. Row {@code length} gives the end of the last one. */
    public int offset(int row) {
        // ArrowBuf's own check also reads a volatile count, which is most of the cost of a loop over rows.
        Objects.checkFromIndexSize(4L * row, 4, offsets.capacity());
        return MemoryUtil.getInt(offsets.memoryAddress() + 4L * row);
    }

    /** The value of a column up to 8 bytes wide, sign-extended. */
    public long getLong(int row) {
        return switch (layout.width()) {
            case 1 -> data.getByte(row);
            case 2 -> data.getShort(2L * row);
            case 4 -> data.getInt(4L * row);
            case 8 -> data.getLong(8L * row);
            default -> throw new IllegalStateException("Values of " + layout + " do not fit a long");
        };
    }

    /** The bytes of a value as they lie in memory. */
    public byte[] getBytes(int row) {
        boolean fixed = layout.kind() == Layout.Kind.FIXED;
        long start = fixed ? (long) row * layout.width() : offset(row);
        byte[] bytes = new byte[fixed ? layout.width() : offset(row + 1) - offset(row)];
        data.getBytes(start, bytes);
        return bytes;
    }

    public HostColumn child(int index) {
        return children.get(index);
    }

    public long bytes() {
        long total = validity.capacity() + offsets.capacity() + data.capacity();
        for (HostColumn child : children) {
            total += child.bytes();
        }
        return total;
    }

    /** The bytes that some rows take, without their validity. */
    public long bytes(int from, int to) {
        long total = (long) (to - from) * (layout.hasOffsets() ? 4 : layout.width());
        if (layout.kind() == Layout.Kind.BYTES) {
            return total + offset(to) - offset(from);
        }
        for (HostColumn child : children) {
            total += layout.hasOffsets() ? child.bytes(offset(from), offset(to)) : child.bytes(from, to);
        }
        return total;
    }

    /** Takes a second reference, which needs a {@link #close} of its own. */
    public HostColumn retain() {
        forEachBuffer(buffer -> buffer.getReferenceManager().retain());
        return this;
    }

    /** Visits validity, offsets, data and then the children's buffers. */
    public void forEachBuffer(Consumer<ArrowBuf> action) {
        action.accept(validity);
        action.accept(offsets);
        action.accept(data);
        children.forEach(child -> child.forEachBuffer(action));
    }

    @Override
    public void close() {
        forEachBuffer(ArrowBuf::close);
    }
}
