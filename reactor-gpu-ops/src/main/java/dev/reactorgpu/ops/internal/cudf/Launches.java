package dev.reactorgpu.ops.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.util.Owned;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What the kernels that are compiled at run time share. */
final class Launches {
    private static final int THREADS_IN_BLOCK = 256;

    private static final Map<String, Nvrtc.Kernel> KERNELS_BY_NAME = new ConcurrentHashMap<>();

    private Launches() {}

    /** A kernel of a fixed source, whose name no other source uses. */
    static Nvrtc.Kernel kernel(String source, String name) {
        return KERNELS_BY_NAME.computeIfAbsent(name, key -> Nvrtc.kernel(source, key));
    }

    static String source(String name) {
        try (InputStream in = requireNonNull(Launches.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every parameter of the kernel takes 8 bytes. */
    static void launch(Nvrtc.Kernel kernel, long threads, long... arguments) {
        kernel.launch((int) ((threads + THREADS_IN_BLOCK - 1) / THREADS_IN_BLOCK), THREADS_IN_BLOCK, arguments);
    }

    static DeviceMemoryBuffer allocate(long bytes) {
        return DeviceMemoryBuffer.allocate(Math.max(1, bytes), Cuda.DEFAULT_STREAM);
    }

    /** A column without nulls, for a kernel to fill. */
    static ColumnVector unfilled(DType type, int rows) {
        return new ColumnVector(type, rows, Optional.of(0L), allocate((long) rows * type.getSizeInBytes()), null, null);
    }

    static long data(ColumnView column) {
        return address(column.getData());
    }

    /** Adds the addresses of the values, the validity and the offsets, with 0 for those that the column lacks. */
    static void describe(ColumnView column, LongConsumer words) {
        words.accept(column.getType().isNestedType() ? 0 : data(column));
        words.accept(column.getNullCount() == 0 ? 0 : address(column.getValid()));
        words.accept(column.getType().equals(DType.STRING) ? address(column.getOffsets()) : 0);
    }

    /** Puts four words for each column on the device: its three addresses and its width. */
    static DeviceMemoryBuffer describe(List<ColumnVector> columns) {
        LongStream.Builder words = LongStream.builder();
        for (ColumnVector column : columns) {
            describe(column, words);
            words.add(column.getType().getSizeInBytes());
        }
        return upload(words.build().toArray());
    }

    private static long address(@Nullable BaseDeviceMemoryBuffer buffer) {
        return buffer == null ? 0 : buffer.getAddress();
    }

    static DeviceMemoryBuffer upload(long[] words) {
        try (Owned owned = new Owned();
                HostMemoryBuffer host = HostMemoryBuffer.allocate(8L * words.length, false)) {
            host.setLongs(0, words, 0, words.length);
            DeviceMemoryBuffer device = owned.add(allocate(host.getLength()));
            device.copyFromHostBuffer(host, Cuda.DEFAULT_STREAM);
            return owned.handOver(device);
        }
    }

    /** Waits for the stream. */
    static long[] download(BaseDeviceMemoryBuffer device, long firstWord, int count) {
        try (HostMemoryBuffer host = HostMemoryBuffer.allocate(8L * count, false)) {
            host.copyFromMemoryBuffer(0, device, 8 * firstWord, host.getLength(), Cuda.DEFAULT_STREAM);
            long[] words = new long[count];
            host.getLongs(words, 0, 0, count);
            return words;
        }
    }
}
