package dev.reactorgpu.io.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ParquetChunkedReader;
import ai.rapids.cudf.ParquetOptions;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.DevicePool;
import dev.reactorgpu.internal.cudf.PinnedPool;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.Type;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decodes a file with a {@link CudfSchema} footer, and gives each column the cuDF type that its field has. */
public final class CudfDecoder {
    private static final Logger LOG = LoggerFactory.getLogger(CudfDecoder.class);

    private CudfDecoder() {}

    /**
     * Returns one batch, or none if the device cannot decode the file.
     *
     * @param file borrowed, from the pinned pool
     * @param forCudf the ascending positions of the columns that are not among the pages
     */
    public static List<Batch> decode(
            ArrowBuf file, List<Binding> columns, List<Integer> forCudf, PageTable pages, int rows) {
        PinnedPool.Place place = DevicePool.pinnedPool().locate(file);
        return orNone(owned -> {
            List<ColumnVector> decoded = new ArrayList<>(PageKernels.decode(place, pages, rows, owned));
            if (!forCudf.isEmpty()) {
                ParquetOptions.Builder options = options(columns);
                if (!decoded.isEmpty()) {
                    forCudf.forEach(column -> options.includeColumn(CudfSchema.name(column)));
                }
                try (Table table =
                        Table.readParquet(options.build(), place.buffer(), place.offset(), file.capacity())) {
                    Malformed.unless(table.getRowCount() == rows, "cuDF returned other rows");
                    List<ColumnVector> converted =
                            convert(table, forCudf.stream().map(columns::get).toList(), owned);
                    IntStream.range(0, forCudf.size()).forEach(i -> decoded.add(forCudf.get(i), converted.get(i)));
                }
            }
            return List.of(new CudfBatch(rows, List.copyOf(decoded)));
        });
    }

    /** The same for a file that is too large for one batch, with cuDF alone. Each batch has rows. */
    public static List<Batch> decodeInParts(ArrowBuf file, List<Binding> columns, long batchBytes) {
        PinnedPool.Place place = DevicePool.pinnedPool().locate(file);
        return orNone(owned -> {
            List<Batch> batches = new ArrayList<>();
            try (ParquetChunkedReader reader = new ParquetChunkedReader(
                    batchBytes, options(columns).build(), place.buffer(), place.offset(), file.capacity())) {
                while (reader.hasNext()) {
                    try (Table table = reader.readChunk()) {
                        if (table != null && table.getRowCount() > 0) {
                            batches.add(new CudfBatch((int) table.getRowCount(), convert(table, columns, owned)));
                        }
                    }
                }
            }
            return batches;
        });
    }

    /** The decoder gives its columns to an owner, which closes them if it fails. */
    private static List<Batch> orNone(Function<Owned, List<Batch>> decoder) {
        try (Owned owned = new Owned()) {
            return owned.handOver(decoder.apply(owned));
        } catch (CudfException | Malformed e) {
            LOG.debug("The device cannot decode a batch, so the host will.", e);
            return List.of();
        }
    }

    /** INT96 would otherwise be nanoseconds, which end in the year 2262. */
    private static ParquetOptions.Builder options(List<Binding> columns) {
        return columns.stream()
                        .flatMap(Binding::leaves)
                        .anyMatch(leaf -> leaf.node().leaf().type() == Type.INT96)
                ? ParquetOptions.builder().withTimeUnit(DType.TIMESTAMP_MICROSECONDS)
                : ParquetOptions.builder();
    }

    private static List<ColumnVector> convert(Table table, List<Binding> columns, Owned owner) {
        Malformed.unless(table.getNumberOfColumns() == columns.size(), "cuDF returned other columns");
        List<ColumnVector> converted = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            try (Owned temporary = new Owned()) {
                converted.add(owner.add(view(table.getColumn(i), columns.get(i).target(), temporary)
                        .copyToColumnVector()));
            }
        }
        return converted;
    }

    /** The column itself if it has the right type, and otherwise something that {@code temporary} owns. */
    private static ColumnView view(ColumnView column, Field field, Owned temporary) {
        if (CudfTypes.matches(column, field)) {
            return column;
        }
        DType from = column.getType();
        DType to = CudfTypes.of(field);
        long rows = column.getRowCount();
        Optional<Long> nulls = Optional.of(column.getNullCount());
        if (to.isNestedType()) {
            Malformed.unless(
                    from.equals(to)
                            && column.getNumChildren() == field.getChildren().size(),
                    "cuDF returned another type");
            ColumnView[] children = new ColumnView[column.getNumChildren()];
            for (int i = 0; i < children.length; i++) {
                children[i] = view(
                        temporary.add(column.getChildColumnView(i)),
                        field.getChildren().get(i),
                        temporary);
            }
            BaseDeviceMemoryBuffer offsets = to.equals(DType.LIST) && rows > 0 ? column.getOffsets() : null;
            return temporary.add(new ColumnView(to, rows, nulls, column.getValid(), offsets, children));
        } else if (to.equals(DType.STRING) && from.equals(DType.LIST)) {
            BaseDeviceMemoryBuffer bytes =
                    temporary.add(column.getChildColumnView(0)).getData();
            return temporary.add(
                    new ColumnView(to, rows, nulls, bytes, column.getValid(), rows > 0 ? column.getOffsets() : null));
        } else if (field.getType() instanceof ArrowType.FloatingPoint) {
            return swapBytes(temporary.add(column.bitCastTo(DType.INT32)), temporary);
        } else if (to.isDecimalType() || field.getType() instanceof ArrowType.Null) {
            return temporary.add(column.castTo(to));
        }
        Malformed.unless(
                from.getSizeInBytes() == to.getSizeInBytes() && !from.hasOffsets(), "cuDF returned another type");
        return temporary.add(column.bitCastTo(to));
    }

    /** Multiplying a 16-bit number by 0x10001 lays two copies side by side, and the middle of that is the swap. */
    private static ColumnView swapBytes(ColumnView numbers, Owned temporary) {
        try (ColumnVector low = numbers.castTo(DType.UINT16);
                Scalar factor = Scalar.fromUnsignedInt(0x10001);
                ColumnVector doubled = low.mul(factor, DType.UINT32);
                Scalar eight = Scalar.fromUnsignedInt(8)) {
            return temporary.add(doubled.shiftRight(eight, DType.UINT16));
        }
    }

    /** Whether a decoded batch has a date or a time so early that its calendar matters. Only the host converts those. */
    public static boolean needsCalendar(Batch batch, List<Binding> columns) {
        List<ColumnVector> decoded = CudfBatch.columnsOf(batch);
        return IntStream.range(0, columns.size()).anyMatch(i -> needsCalendar(decoded.get(i), columns.get(i)));
    }

    private static boolean needsCalendar(ColumnView column, Binding binding) {
        if (column.getRowCount() == 0
                || binding.leaves().allMatch(leaf -> leaf.node().leaf().calendar() == null)) {
            return false;
        }
        try (Owned temporary = new Owned()) {
            if (!binding.node().isLeaf()) {
                return IntStream.range(0, binding.children().size())
                        .anyMatch(i -> needsCalendar(
                                temporary.add(column.getChildColumnView(i)),
                                binding.children().get(i)));
            }
            int width = column.getType().getSizeInBytes();
            Scalar least = temporary.add(temporary
                    .add(column.bitCastTo(CudfTypes.integer(width, true)))
                    .min());
            return least.isValid()
                    && requireNonNull(binding.node().leaf().calendar())
                            .affects(width == Long.BYTES ? least.getLong() : least.getInt());
        }
    }
}
