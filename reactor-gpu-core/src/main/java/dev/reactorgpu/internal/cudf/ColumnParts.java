package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The device buffers of a column and of its children, which it borrows. */
public record ColumnParts(
        DType type,
        long rows,
        long nulls,
        @Nullable DeviceMemoryBuffer validity,
        @Nullable DeviceMemoryBuffer offsets,
        @Nullable DeviceMemoryBuffer data,
        List<ColumnParts> children) {

    /** The result takes over one reference to each buffer. */
    public ColumnVector toVector() {
        try (Owned views = new Owned()) {
            List<DeviceMemoryBuffer> nested = new ArrayList<>();
            long[] handles = Stream.of(views(children, nested, views))
                    .mapToLong(ColumnView::getNativeView)
                    .toArray();
            return new ColumnVector(type, rows, Optional.of(nulls), data, validity, offsets, nested, handles);
        }
    }

    private static ColumnView[] views(List<ColumnParts> parts, List<DeviceMemoryBuffer> nested, Owned owner) {
        ColumnView[] views = new ColumnView[parts.size()];
        for (int i = 0; i < views.length; i++) {
            ColumnParts part = parts.get(i);
            Stream.of(part.validity(), part.offsets(), part.data())
                    .filter(Objects::nonNull)
                    .forEach(nested::add);
            views[i] = owner.add(
                    part.type().isNestedType()
                            ? new ColumnView(
                                    part.type(),
                                    part.rows(),
                                    Optional.of(part.nulls()),
                                    part.validity(),
                                    part.offsets(),
                                    views(part.children(), nested, owner))
                            : new ColumnView(
                                    part.type(),
                                    part.rows(),
                                    Optional.of(part.nulls()),
                                    part.data(),
                                    part.validity(),
                                    part.offsets()));
        }
        return views;
    }
}
