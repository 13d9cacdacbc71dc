package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.TextBuffers;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The buffers of a flat column that a kernel fills, until they become the column. */
final class OutputBuffers implements Resource {
    private final DType type;
    private final int rows;
    private @Nullable DeviceMemoryBuffer data;
    private @Nullable DeviceMemoryBuffer validity;
    private @Nullable DeviceMemoryBuffer offsets;

    private OutputBuffers(DType type, int rows) {
        this.type = type;
        this.rows = rows;
    }

    /**
     * Allocates all but the bytes of text. The scratch owns the results.
     *
     * @param nullable for a column's position, whether it needs a validity
     */
    static List<OutputBuffers> allocate(List<DType> types, int rows, IntPredicate nullable, Owned scratch) {
        long validityBytes = Sizes.roundUp(Buffers.bitmapBytes(rows), 64);
        long[] sizes = IntStream.range(0, types.size())
                .boxed()
                .flatMapToLong(i -> LongStream.of(
                        types.get(i).equals(DType.STRING)
                                ? 4 * (rows + 1L)
                                : (long) rows * types.get(i).getSizeInBytes(),
                        nullable.test(i) ? validityBytes : 0))
                .toArray();
        try (SmallBuffers memory = new SmallBuffers(sizes)) {
            List<OutputBuffers> all = new ArrayList<>();
            for (DType type : types) {
                int at = 2 * all.size();
                OutputBuffers column = scratch.add(new OutputBuffers(type, rows));
                all.add(column);
                if (column.isText()) {
                    column.offsets = memory.take(sizes[at]);
                } else {
                    column.data = memory.take(sizes[at]);
                }
                column.validity = memory.take(sizes[at + 1]);
            }
            return all;
        }
    }

    /** Cuts the small ones of some buffers from one allocation, since each allocation takes a lock that all streams need. */
    private static final class SmallBuffers implements Resource {
        private static final long SMALL = 8 * 1024;
        private static final int ALIGNMENT = 64;

        private final @Nullable DeviceMemoryBuffer block;
        private long used;

        SmallBuffers(long[] sizes) {
            long total = LongStream.of(sizes)
                    .filter(size -> size <= SMALL)
                    .map(size -> Sizes.roundUp(size, ALIGNMENT))
                    .sum();
            block = total == 0 ? null : Launches.allocate(total);
        }

        @Nullable
        DeviceMemoryBuffer take(long size) {
            if (size == 0 || size > SMALL) {
                return size == 0 ? null : Launches.allocate(size);
            }
            long start = used;
            used += Sizes.roundUp(size, ALIGNMENT);
            return requireNonNull(block).slice(start, size);
        }

        @Override
        public void close() {
            if (block != null) {
                block.close();
            }
        }
    }

    boolean isText() {
        return type.equals(DType.STRING);
    }

    /** Like the next two, 0 if there is no such buffer. */
    long data() {
        return Launches.address(data);
    }

    long validity() {
        return Launches.address(validity);
    }

    long offsets() {
        return Launches.address(offsets);
    }

    DeviceMemoryBuffer offsetBuffer() {
        return requireNonNull(offsets);
    }

    void clearValidity() {
        if (validity != null) {
            Cuda.asyncMemset(validity.getAddress(), (byte) 0, validity.getLength());
        }
    }

    void allocateText(long bytes) {
        if (bytes >= Integer.MAX_VALUE) {
            throw new DeviceMemoryException("A column would hold 2 GiB of text or more.", null);
        }
        data = bytes == 0 ? null : Launches.allocate(bytes);
    }

    /** The caller owns the column. */
    ColumnVector finish(long nulls) {
        ColumnVector column = TextBuffers.column(type, rows, nulls, data, nulls == 0 ? null : validity, offsets);
        data = null;
        offsets = null;
        validity = nulls == 0 ? validity : null;
        return column;
    }

    @Override
    public void close() {
        Owned.closeAll(
                Stream.of(data, validity, offsets).filter(Objects::nonNull).toList());
    }
}
