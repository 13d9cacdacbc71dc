package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Remembers where the bytes of text columns lie. cuDF reads their number from the device, and waits for that, each time that it is asked. */
public final class TextBuffers {
    private static final Map<ColumnView, Extent> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

    /** The address is 0 if there are no bytes. */
    private record Extent(long address, long length) {
        private static Extent of(@Nullable BaseDeviceMemoryBuffer buffer) {
            return buffer == null ? new Extent(0, 0) : new Extent(buffer.getAddress(), buffer.getLength());
        }
    }

    private TextBuffers() {}

    /** It remembers nothing, since the column may be one that a kernel has yet to fill. Its length is then arbitrary. */
    static long address(ColumnView text) {
        Extent extent = KNOWN.get(text);
        return (extent != null ? extent : Extent.of(text.getData())).address;
    }

    /** The bytes of a finished column. */
    public static long length(ColumnView text) {
        Extent extent = KNOWN.get(text);
        if (extent == null) {
            extent = Extent.of(text.getData());
            KNOWN.put(text, extent);
        }
        return extent.length;
    }

    /** Makes a column of any flat type, which takes over the buffers. The data must have no byte to spare. */
    public static ColumnVector column(
            DType type,
            int rows,
            long nulls,
            @Nullable DeviceMemoryBuffer data,
            @Nullable DeviceMemoryBuffer validity,
            @Nullable DeviceMemoryBuffer offsets) {
        ColumnVector column = new ColumnVector(type, rows, Optional.of(nulls), data, validity, offsets);
        if (type.equals(DType.STRING)) {
            KNOWN.put(column, Extent.of(data));
        }
        return column;
    }
}
