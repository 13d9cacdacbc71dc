package dev.reactorgpu.io.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.CompressionType;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostBufferConsumer;
import ai.rapids.cudf.HostMemoryAllocator;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.ParquetWriterOptions;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.DevicePool;
import dev.reactorgpu.internal.cudf.PinnedPool;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.encode.ChunkEncoder;
import dev.reactorgpu.io.internal.encode.ForeignChunks;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/** Has cuDF encode columns that are not nested as one row group, and takes the chunks out of the file that it writes. */
public final class CudfEncoder {
    /** cuDF gives up a dictionary of more bytes. */
    private static final long LARGEST_DICTIONARY = 1 << 20;

    private static final long LONG_TEXT_BYTES = 32;

    private CudfEncoder() {}

    /** Whether cuDF would store the column as our schema says, once it is seen as its physical type. */
    public static boolean canEncode(SchemaWriter.LeafPath leaf) {
        return leaf.fields().size() == 1
                && leaf.element().type != Type.FIXED_LEN_BYTE_ARRAY
                && !(leaf.field().getType() instanceof ArrowType.Null);
    }

    /** Whether a column has long text, and so much of it is distinct in its first rows that cuDF would use no dictionary. */
    public static boolean isLongDistinctText(Batch batch, int index) {
        ColumnVector column = CudfBatch.columnsOf(batch).get(index);
        long bytes = column.getType().equals(DType.STRING) ? textBytes(column) : 0;
        if (bytes <= LARGEST_DICTIONARY || bytes < LONG_TEXT_BYTES * batch.rows()) {
            return false;
        }
        int rows = (int) Sizes.clamp(4 * LARGEST_DICTIONARY * batch.rows() / bytes, 1, batch.rows());
        try (ColumnVector sample = column.subVector(0, rows)) {
            return sample.distinctCount() * textBytes(sample) > LARGEST_DICTIONARY * (rows - sample.getNullCount());
        }
    }

    /**
     * Returns an uncompressed chunk for each column of the batch. cuDF compresses a page on one block of threads, which
     * holds a stream many times longer than the encoding does, so that is left to a step with many row groups.
     *
     * @param memory gives pinned buffers
     * @param owner closes the one that the chunks are in
     */
    public static List<PagedChunk> encode(
            Batch batch, List<SchemaWriter.LeafPath> leaves, LongFunction<ArrowBuf> memory, Owned owner) {
        ParquetWriterOptions.Builder options = ParquetWriterOptions.builder()
                .withRowGroupSizeRows(Integer.MAX_VALUE)
                .withRowGroupSizeBytes(Long.MAX_VALUE >> 1)
                .withDictionaryPolicy(ParquetWriterOptions.DictionaryPolicy.ADAPTIVE)
                .withStatisticsFrequency(ParquetWriterOptions.StatisticsFrequency.COLUMN)
                .withCompressionType(CompressionType.NONE);
        try (Owned temporary = new Owned()) {
            List<ColumnVector> columns = CudfBatch.columnsOf(batch);
            ColumnView[] views = new ColumnView[columns.size()];
            for (int i = 0; i < views.length; i++) {
                Field field = leaves.get(i).field();
                ChunkEncoder.requireNullable(field, columns.get(i).getNullCount() > 0, field);
                options.withColumns(field.isNullable(), "c" + i);
                views[i] = physical(columns.get(i), temporary);
            }
            Collector file = new Collector(memory, temporary);
            Table.writeColumnViewsToParquet(options.build(), file, file, views);
            ArrowBuf bytes = owner.add(file.join());
            FileMetaData metadata = Footer.parse(Buffers.view(bytes, 0, Math.toIntExact(bytes.capacity())));
            if (metadata.row_groups.size() != 1) {
                throw new IllegalStateException(
                        "cuDF wrote " + metadata.row_groups.size() + " row groups instead of one");
            }
            List<PagedChunk> chunks = new ArrayList<>();
            for (int i = 0; i < views.length; i++) {
                ColumnChunk chunk = metadata.row_groups.get(0).columns.get(i);
                if (isFloating(columns.get(i))) {
                    setFloatLimits(chunk.meta_data, columns.get(i));
                }
                long text = views[i].getType().equals(DType.STRING) ? textBytes(views[i]) : 0;
                chunks.add(ForeignChunks.adopt(bytes, chunk, leaves.get(i), text));
            }
            return chunks;
        }
    }

    private static long textBytes(ColumnView text) {
        BaseDeviceMemoryBuffer bytes = text.getData();
        return bytes == null ? 0 : bytes.getLength();
    }

    /**
     * Floats go as their bits, because cuDF's dictionary takes -0.0 for 0.0. Narrow unsigned integers are widened first,
     * because it would extend their highest bit as a sign.
     */
    private static ColumnView physical(ColumnVector column, Owned temporary) {
        DType type = column.getType();
        if (type.equals(DType.UINT8) || type.equals(DType.UINT16)) {
            return temporary.add(column.castTo(DType.UINT32));
        }
        return isFloating(column) || type.isDecimalType() || type.isTimestampType() || type.isDurationType()
                ? temporary.add(column.bitCastTo(CudfTypes.integer(type.getSizeInBytes(), true)))
                : column;
    }

    private static boolean isFloating(ColumnView column) {
        return column.getType().equals(DType.FLOAT32) || column.getType().equals(DType.FLOAT64);
    }

    /** Replaces the limits of the bits by those of the numbers, or by none if there is a NaN. */
    private static void setFloatLimits(ColumnMetaData chunk, ColumnView column) {
        chunk.setStatistics(new Statistics().setNull_count(column.getNullCount()));
        try (ColumnVector nans = column.isNan();
                Scalar anyNan = nans.any();
                Scalar min = column.min();
                Scalar max = column.max()) {
            if (min.isValid() && !anyNan.getBoolean()) {
                chunk.statistics.setMin_value(plain(min)).setMax_value(plain(max));
            }
        }
    }

    private static byte[] plain(Scalar number) {
        ByteBuffer bytes =
                ByteBuffer.allocate(number.getType().getSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        return (bytes.capacity() == 4 ? bytes.putFloat(number.getFloat()) : bytes.putDouble(number.getDouble()))
                .array();
    }

    /** Lends cuDF's writer pinned buffers, and keeps what it hands back. */
    private static final class Collector implements HostBufferConsumer, HostMemoryAllocator {
        private final LongFunction<ArrowBuf> memory;
        private final Owned owner;
        private final Map<Long, ArrowBuf> lentByAddress = new HashMap<>();
        private final List<ArrowBuf> filled = new ArrayList<>();

        Collector(LongFunction<ArrowBuf> memory, Owned owner) {
            this.memory = memory;
            this.owner = owner;
        }

        @Override
        public HostMemoryBuffer allocate(long bytes, boolean preferPinned) {
            return allocate(bytes);
        }

        @Override
        public HostMemoryBuffer allocate(long bytes) {
            ArrowBuf buffer = owner.add(memory.apply(bytes));
            lentByAddress.put(buffer.memoryAddress(), buffer);
            PinnedPool.Place place = DevicePool.pinnedPool().locate(buffer);
            return place.buffer().slice(place.offset(), bytes);
        }

        @Override
        public void handleBuffer(HostMemoryBuffer buffer, long length) {
            try (buffer) {
                filled.add(
                        requireNonNull(lentByAddress.get(buffer.getAddress())).slice(0, length));
            }
        }

        /** The writer's buffers are 10 MiB or more however little they hold, so they are not kept. */
        ArrowBuf join() {
            long size = filled.stream().mapToLong(ArrowBuf::capacity).sum();
            ArrowBuf whole = memory.apply(size).slice(0, size);
            long at = 0;
            for (ArrowBuf part : filled) {
                Buffers.copy(part, 0, whole, at, part.capacity());
                at += part.capacity();
            }
            return whole;
        }
    }
}
