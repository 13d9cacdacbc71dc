package dev.reactorgpu.internal.host;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;

/** Builds a {@link HostColumn} row by row. For a list or a struct, fill the children and then call {@link #endRow}. */
public final class ColumnBuilder implements Resource {
    private final Layout layout;
    private final GrowingBuffer validity;
    private final GrowingBuffer offsets;
    private final GrowingBuffer data;
    private final List<ColumnBuilder> children;
    private int length;
    private int nullCount;

    public ColumnBuilder(Layout layout, BufferAllocator allocator) {
        this.layout = layout;
        validity = new GrowingBuffer(allocator);
        offsets = new GrowingBuffer(allocator);
        data = new GrowingBuffer(allocator);
        children = layout.children().stream()
                .map(child -> new ColumnBuilder(child, allocator))
                .toList();
    }

    public Layout layout() {
        return layout;
    }

    public int length() {
        return length;
    }

    public boolean isNull(int row) {
        return row / Byte.SIZE < validity.size() && BitVectorHelper.get(validity.buffer(), row) == 0;
    }

    public ColumnBuilder child(int index) {
        return children.get(index);
    }

    /** The values. After appending to them directly, call {@link #endRow} or {@link #endRows}. */
    public GrowingBuffer data() {
        return data;
    }

    public long bytes() {
        long total = offsets.size() + data.size();
        for (ColumnBuilder child : children) {
            total += child.bytes();
        }
        return total;
    }

    /** Appends a null, also to the children of a struct. */
    public void appendNull() {
        if (layout.kind() == Layout.Kind.STRUCT) {
            children.forEach(ColumnBuilder::appendNull);
        }
        endNullRow();
    }

    /** Appends a null and leaves the children to the caller. */
    public void endNullRow() {
        if (layout.width() > 0) {
            long at = data.extend(layout.width());
            data.buffer().setZero(at, layout.width());
        }
        endRow();
        nullCount++;
        padValidity();
        Buffers.setNull(validity.buffer(), length - 1L);
    }

    /** Appends an integer, truncated or sign-extended to the column's width. */
    public void appendLong(long value) {
        long at = data.extend(layout.width());
        ArrowBuf buffer = data.buffer();
        switch (layout.width()) {
            case 1 -> buffer.setByte(at, (byte) value);
            case 2 -> buffer.setShort(at, (short) value);
            case 4 -> buffer.setInt(at, (int) value);
            case 8 -> buffer.setLong(at, value);
            default -> {
                buffer.setLong(at, value);
                buffer.setLong(at + 8, value >> 63);
            }
        }
        endRows(1);
    }

    /** Appends a decimal that has the column's scale and fits its precision of at most 38. */
    public void appendDecimal(BigDecimal value) {
        BigInteger unscaled = value.unscaledValue();
        appendLong(unscaled.longValue());
        if (unscaled.bitLength() >= Long.SIZE) {
            data.buffer()
                    .setLong(data.size() - 8, unscaled.shiftRight(Long.SIZE).longValue());
        }
    }

    /** Appends one value as it lies in memory. */
    public void appendBytes(byte[] bytes, int from, int count) {
        data.append(bytes, from, count);
        endRow();
    }

    public void endRow() {
        if (layout.hasOffsets()) {
            startOffsets();
            long end = layout.kind() == Layout.Kind.LIST ? children.get(0).length : data.size();
            if (end > Integer.MAX_VALUE) {
                throw new GpuException("A column of one table cannot hold more than 2 GiB of text or bytes.");
            }
            offsets.appendInt((int) end);
        }
        endRows(1);
    }

    /** Ends several valid rows of a column without offsets. */
    public void endRows(int count) {
        if (count > Integer.MAX_VALUE - 1 - length) {
            throw new GpuException("A column of one table cannot hold 2^31 rows or list elements.");
        }
        length += count;
    }

    private void startOffsets() {
        if (offsets.size() == 0) {
            offsets.appendInt(0);
        }
    }

    /** The bitmap grows only when a null arrives, and with set bits, so that valid rows cost nothing. */
    private void padValidity() {
        long missing = Buffers.bitmapBytes(length) - validity.size();
        if (missing > 0) {
            long at = validity.extend(missing);
            validity.buffer().setOne(at, missing);
        }
    }

    /** Hands the rows to the caller and starts again. */
    public HostColumn build() {
        if (nullCount > 0) {
            padValidity();
        }
        if (layout.hasOffsets()) {
            startOffsets();
        }
        try (Owned owned = new Owned()) {
            List<HostColumn> built =
                    children.stream().map(child -> owned.add(child.build())).toList();
            HostColumn column =
                    new HostColumn(layout, length, nullCount, validity.take(), offsets.take(), data.take(), built);
            length = 0;
            nullCount = 0;
            return owned.handOver(column);
        }
    }

    @Override
    public void close() {
        validity.close();
        offsets.close();
        data.close();
        children.forEach(ColumnBuilder::close);
    }
}
