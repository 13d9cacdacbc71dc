package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.DeviceMemoryBufferView;
import ai.rapids.cudf.HostMemoryBuffer;
import dev.reactorgpu.internal.util.Owned;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What the kernels that are compiled at run time share. */
public final class Launches {
    static final int THREADS_IN_BLOCK = 256;

    private Launches() {}

    /** Every parameter of the kernel takes 8 bytes. */
    public static void launch(Nvrtc.Kernel kernel, long threads, long... arguments) {
        kernel.launch((int) ((threads + THREADS_IN_BLOCK - 1) / THREADS_IN_BLOCK), THREADS_IN_BLOCK, arguments);
    }

    public static DeviceMemoryBuffer allocate(long bytes) {
        return DeviceMemoryBuffer.allocate(Math.max(1, bytes), Cuda.DEFAULT_STREAM);
    }

    public static DeviceMemoryBuffer zeros(long bytes) {
        try (Owned owned = new Owned()) {
            DeviceMemoryBuffer buffer = owned.add(allocate(bytes));
            Cuda.asyncMemset(buffer.getAddress(), (byte) 0, bytes);
            return owned.handOver(buffer);
        }
    }

    /** A column without nulls, for a kernel to fill. */
    public static ColumnVector unfilled(DType type, int rows) {
        return new ColumnVector(type, rows, Optional.of(0L), allocate((long) rows * type.getSizeInBytes()), null, null);
    }

    public static long data(ColumnView column) {
        return column.getType().equals(DType.STRING) ? TextBuffers.address(column) : address(column.getData());
    }

    /** Adds the addresses of the values, the validity and the offsets, with 0 for those that the column lacks. */
    public static void describe(ColumnView column, LongConsumer words) {
        words.accept(column.getType().isNestedType() ? 0 : data(column));
        words.accept(column.getNullCount() == 0 ? 0 : address(column.getValid()));
        words.accept(column.getType().equals(DType.STRING) ? address(column.getOffsets()) : 0);
    }

    /** Puts four words for each column on the device: its three addresses and its width. */
    public static DeviceMemoryBuffer describe(List<ColumnVector> columns) {
        LongStream.Builder words = LongStream.builder();
        for (ColumnVector column : columns) {
            describe(column, words);
            words.add(column.getType().getSizeInBytes());
        }
        return upload(words.build().toArray());
    }

    /** Gives 0 for a buffer that is absent. */
    public static long address(@Nullable BaseDeviceMemoryBuffer buffer) {
        return buffer == null ? 0 : buffer.getAddress();
    }

    /** Queues a copy on this thread's stream. CUDA tells host addresses from device addresses, so it goes in any direction. */
    public static void copy(long from, long to, long bytes) {
        new DeviceMemoryBufferView(to, bytes)
                .copyFromMemoryBufferAsync(0, new DeviceMemoryBufferView(from, bytes), 0, bytes, Cuda.DEFAULT_STREAM);
    }

    public static DeviceMemoryBuffer upload(long[] words) {
        return upload(8L * words.length, host -> host.setLongs(0, words, 0, words.length));
    }

    public static DeviceMemoryBuffer upload(int[] values) {
        return upload(4L * values.length, host -> host.setInts(0, values, 0, values.length));
    }

    /** Does not wait for the stream: CUDA takes its own copy of pageable memory before the call returns. */
    private static DeviceMemoryBuffer upload(long bytes, Consumer<HostMemoryBuffer> fill) {
        try (Owned owned = new Owned();
                HostMemoryBuffer host = HostMemoryBuffer.allocate(bytes, false)) {
            fill.accept(host);
            DeviceMemoryBuffer device = owned.add(allocate(bytes));
            device.copyFromHostBufferAsync(host, Cuda.DEFAULT_STREAM);
            return owned.handOver(device);
        }
    }

    public static long[] download(BaseDeviceMemoryBuffer device, long firstWord, int count) {
        long[] words = new long[count];
        SmallDownloads.read(device, 8 * firstWord, 8L * count, host -> host.getLongs(words, 0, 0, count));
        return words;
    }

    public static int[] downloadInts(BaseDeviceMemoryBuffer device, int count) {
        int[] values = new int[count];
        if (count > 0) {
            SmallDownloads.read(device, 0, 4L * count, host -> host.getInts(values, 0, 0, count));
        }
        return values;
    }
}
