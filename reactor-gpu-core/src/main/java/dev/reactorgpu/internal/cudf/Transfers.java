package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Copies tables between host and device, buffer by buffer. The layouts are the same on both sides. */
final class Transfers {
    private Transfers() {}

    static Batch upload(HostTable table, Schema schema) {
        try (Owned owned = new Owned()) {
            List<ColumnVector> columns = new ArrayList<>();
            for (int i = 0; i < table.columns().size(); i++) {
                columns.add(owned.add(upload(table.column(i), schema.getFields().get(i))));
            }
            return owned.handOver(new CudfBatch(table.rows(), columns));
        } finally {
            // The caller may free the host memory as soon as this returns.
            Cuda.DEFAULT_STREAM.sync();
        }
    }

    private static ColumnVector upload(HostColumn column, Field field) {
        try (Owned buffers = new Owned();
                Owned views = new Owned()) {
            List<DeviceMemoryBuffer> nested = new ArrayList<>();
            long[] children = Arrays.stream(uploadChildren(column, field, buffers, nested, views))
                    .mapToLong(ColumnView::getNativeView)
                    .toArray();
            return buffers.handOver(new ColumnVector(
                    CudfTypes.of(field),
                    column.length(),
                    Optional.of((long) column.nullCount()),
                    upload(column.data(), buffers, null),
                    uploadValidity(column, buffers, null),
                    upload(column.offsets(), buffers, null),
                    nested,
                    children));
        }
    }

    private static ColumnView[] uploadChildren(
            HostColumn parent, Field field, Owned buffers, List<DeviceMemoryBuffer> nested, Owned views) {
        ColumnView[] children = new ColumnView[parent.children().size()];
        for (int i = 0; i < children.length; i++) {
            HostColumn column = parent.child(i);
            Field child = field.getChildren().get(i);
            DType type = CudfTypes.of(child);
            Optional<Long> nulls = Optional.of((long) column.nullCount());
            DeviceMemoryBuffer validity = uploadValidity(column, buffers, nested);
            DeviceMemoryBuffer offsets = upload(column.offsets(), buffers, nested);
            children[i] = views.add(
                    type.isNestedType()
                            ? new ColumnView(
                                    type,
                                    column.length(),
                                    nulls,
                                    validity,
                                    offsets,
                                    uploadChildren(column, child, buffers, nested, views))
                            : new ColumnView(
                                    type,
                                    column.length(),
                                    nulls,
                                    upload(column.data(), buffers, nested),
                                    validity,
                                    offsets));
        }
        return children;
    }

    /** cuDF reads a bitmap in words, and expects it padded to 64 bytes. */
    private static @Nullable DeviceMemoryBuffer uploadValidity(
            HostColumn column, Owned buffers, @Nullable List<DeviceMemoryBuffer> nested) {
        return upload(column.validity(), Sizes.roundUp(column.validity().capacity(), 64), buffers, nested);
    }

    private static @Nullable DeviceMemoryBuffer upload(
            ArrowBuf source, Owned buffers, @Nullable List<DeviceMemoryBuffer> nested) {
        return upload(source, source.capacity(), buffers, nested);
    }

    private static @Nullable DeviceMemoryBuffer upload(
            ArrowBuf source, long bytes, Owned buffers, @Nullable List<DeviceMemoryBuffer> nested) {
        if (bytes == 0) {
            return null;
        }
        DeviceMemoryBuffer target = buffers.add(DeviceMemoryBuffer.allocate(bytes, Cuda.DEFAULT_STREAM));
        Launches.copy(source.memoryAddress(), target.getAddress(), source.capacity());
        if (nested != null) {
            nested.add(target);
        }
        return target;
    }

    static HostTable startDownload(Batch batch, Schema schema, LongFunction<ArrowBuf> memory) {
        List<Long> sources = new ArrayList<>();
        List<Shape> shapes = new ArrayList<>();
        List<ColumnVector> columns = CudfBatch.columnsOf(batch);
        for (int i = 0; i < columns.size(); i++) {
            shapes.add(measure(columns.get(i), Layout.of(schema.getFields().get(i)), sources));
        }
        try (Owned owned = new Owned()) {
            HostTable table = owned.add(Shape.allocate(batch.rows(), shapes, memory));
            List<ArrowBuf> targets = table.buffers();
            try {
                for (int i = 0; i < targets.size(); i++) {
                    ArrowBuf target = targets.get(i);
                    if (sources.get(i) == 0) {
                        target.setZero(0, target.capacity());
                    } else if (target.capacity() > 0) {
                        Launches.copy(sources.get(i), target.memoryAddress(), target.capacity());
                    }
                }
            } catch (RuntimeException e) {
                // Copies that are already queued must not outlive their target.
                Cuda.DEFAULT_STREAM.sync();
                throw e;
            }
            return owned.handOver(table);
        }
    }

    /** Adds the device address of each buffer to {@code sources}. An empty column may lack buffers and children. */
    private static Shape measure(@Nullable ColumnView column, Layout layout, List<Long> sources) {
        if (column == null || column.getRowCount() == 0) {
            sources.addAll(List.of(0L, 0L, 0L));
            List<Shape> children = layout.children().stream()
                    .map(child -> measure(null, child, sources))
                    .toList();
            return new Shape(layout, 0, 0, 0, children);
        }
        int rows = (int) column.getRowCount();
        int nulls = (int) column.getNullCount();

        sources.add(Launches.address(nulls > 0 ? column.getValid() : null));
        sources.add(Launches.address(layout.hasOffsets() ? column.getOffsets() : null));
        sources.add(column.getType().isNestedType() ? 0 : Launches.data(column));
        List<Shape> children = new ArrayList<>();
        for (int i = 0; i < layout.children().size(); i++) {
            try (ColumnView child = column.getChildColumnView(i)) {
                children.add(measure(child, layout.children().get(i), sources));
            }
        }
        long dataBytes =
                column.getType().equals(DType.STRING) ? TextBuffers.length(column) : (long) rows * layout.width();
        return new Shape(layout, rows, nulls, dataBytes, children);
    }
}
