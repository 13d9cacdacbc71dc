package dev.reactorgpu.io.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The device buffers that the kernels write one column to, until they become it. */
final class ColumnBuffers implements Resource {
    private final Owned buffers = new Owned();
    private final Part root;

    private record Part(
            DType type,
            long rows,
            Optional<Long> nulls,
            @Nullable DeviceMemoryBuffer validity,
            @Nullable DeviceMemoryBuffer offsets,
            @Nullable DeviceMemoryBuffer data,
            List<Part> children) {}

    /** Gives {@code measured} the addresses. The scratch for levels goes to {@code scratch}. */
    ColumnBuffers(PageTable.Column column, MeasuredColumns measured, Owned scratch) {
        try (Owned onFailure = new Owned()) {
            onFailure.add(buffers);
            root = onFailure.handOver(allocate(column, measured, scratch));
        }
    }

    private Part allocate(PageTable.Column column, MeasuredColumns measured, Owned scratch) {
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
        List<Part> children = new ArrayList<>();
        for (PageTable.Column child : column.children()) {
            children.add(allocate(child, measured, scratch));
        }
        return new Part(
                CudfTypes.of(column.binding().target()), rows, Optional.of(nulls), validity, offsets, data, children);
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
        try (Owned views = new Owned()) {
            List<DeviceMemoryBuffer> nested = new ArrayList<>();
            long[] children = Stream.of(views(root.children(), nested, views))
                    .mapToLong(ColumnView::getNativeView)
                    .toArray();
            return buffers.handOver(new ColumnVector(
                    root.type(),
                    root.rows(),
                    root.nulls(),
                    root.data(),
                    root.validity(),
                    root.offsets(),
                    nested,
                    children));
        }
    }

    private static ColumnView[] views(List<Part> parts, List<DeviceMemoryBuffer> nested, Owned owner) {
        ColumnView[] views = new ColumnView[parts.size()];
        for (int i = 0; i < views.length; i++) {
            Part part = parts.get(i);
            Stream.of(part.validity(), part.offsets(), part.data())
                    .filter(Objects::nonNull)
                    .forEach(nested::add);
            views[i] = owner.add(
                    part.type().isNestedType()
                            ? new ColumnView(
                                    part.type(),
                                    part.rows(),
                                    part.nulls(),
                                    part.validity(),
                                    part.offsets(),
                                    views(part.children(), nested, owner))
                            : new ColumnView(
                                    part.type(),
                                    part.rows(),
                                    part.nulls(),
                                    part.data(),
                                    part.validity(),
                                    part.offsets()));
        }
        return views;
    }

    @Override
    public void close() {
        buffers.close();
    }
}
