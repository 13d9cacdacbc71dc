package dev.reactorgpu.io.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.ColumnParts;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The device buffers that the kernels write one column to, until they become it. */
final class ColumnBuffers implements Resource {
    private final Owned buffers = new Owned();
    private final ColumnParts root;

    /** Gives {@code measured} the addresses. The scratch for levels goes to {@code scratch}. */
    ColumnBuffers(PageTable.Column column, MeasuredColumns measured, Owned scratch) {
        try (Owned onFailure = new Owned()) {
            onFailure.add(buffers);
            root = onFailure.handOver(allocate(column, measured, scratch));
        }
    }

    private ColumnParts allocate(PageTable.Column column, MeasuredColumns measured, Owned scratch) {
        Layout layout = MeasuredColumns.layout(column);
        long rows = measured.slots(column);
        long nulls = measured.nulls(column);
        DeviceMemoryBuffer validity = allocate(nulls == 0 ? 0 : Sizes.roundUp(Buffers.bitmapBytes(rows), 64), buffers);
        DeviceMemoryBuffer offsets = allocate(layout.hasOffsets() ? 4 * (rows + 1) : 0, buffers);
        DeviceMemoryBuffer data = allocate(measured.dataBytes(column), buffers);
        // The kernels only clear the bits of nulls, and only write values.
        fill(validity, -1);
        fill(nulls > 0 && layout.width() > 0 ? data : null, 0);
        measured.setAddresses(
                column,
                Launches.address(validity),
                Launches.address(offsets),
                Launches.address(data),
                Launches.address(allocate(measured.levelScratchBytes(column), scratch)));
        List<ColumnParts> children = new ArrayList<>();
        for (PageTable.Column child : column.children()) {
            children.add(allocate(child, measured, scratch));
        }
        return new ColumnParts(CudfTypes.of(column.binding().target()), rows, nulls, validity, offsets, data, children);
    }

    private static @Nullable DeviceMemoryBuffer allocate(long bytes, Owned owner) {
        return bytes == 0 ? null : owner.add(Launches.allocate(bytes));
    }

    private static void fill(@Nullable DeviceMemoryBuffer buffer, int value) {
        if (buffer != null) {
            Cuda.asyncMemset(buffer.getAddress(), (byte) value, buffer.getLength());
        }
    }

    ColumnVector finish() {
        return buffers.handOver(root.toVector());
    }

    @Override
    public void close() {
        buffers.close();
    }
}
