package dev.reactorgpu.io.internal.text.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.ColumnParts;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.cell.CellType;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Converts cells of a text on the device to columns, as {@code CellParser} does on the host. It waits for the stream once. */
public final class DeviceCells {
    public static final Program PROGRAM = new Program(
            DeviceCells.class,
            "/dev/reactorgpu/io/internal/cudf/block.cu",
            "spans.cu",
            "numerals.cu",
            "moments.cu",
            "cells.cu");

    public static final int SPAN_BYTES = 8;

    // The words of a column's totals.
    private static final int REFUSED = 0;
    private static final int NULLS = 1;
    private static final int TEXT_BYTES = 2;
    private static final int TOTALS = 3;

    private static final int NESTED = CellType.Kind.values().length;

    private final long text;
    private final DeviceMemoryBuffer totals;
    private int started;

    /**
     * The cells of a column.
     *
     * @param lossless whether the type was inferred
     * @param spans the address of a start and a size for each cell, as ints. The size of a null is negative
     * @param offsets those of a list or a map, which stay the caller's
     */
    public record Cells(
            Field field,
            boolean lossless,
            int count,
            long spans,
            @Nullable DeviceMemoryBuffer offsets,
            List<Cells> children) {
        public Cells(Field field, boolean lossless, int count, long spans) {
            this(field, lossless, count, spans, null, List.of());
        }

        int withDescendants() {
            return 1 + children.stream().mapToInt(Cells::withDescendants).sum();
        }
    }

    /** A column whose values, or the offsets of whose text, are being written. */
    private record Started(
            Cells cells,
            int firstTotal,
            DeviceMemoryBuffer validity,
            @Nullable DeviceMemoryBuffer values,
            List<Started> children) {}

    private DeviceCells(long text, DeviceMemoryBuffer totals) {
        this.text = text;
        this.totals = totals;
    }

    /**
     * Gives null if a cell does not fit its column.
     *
     * @param text the address of text without quotes or escapes in its cells, which 16 spare bytes follow
     */
    public static @Nullable List<ColumnVector> convert(long text, List<Cells> columns) {
        if (columns.isEmpty()) {
            return List.of();
        }
        int words = TOTALS * columns.stream().mapToInt(Cells::withDescendants).sum();
        try (Owned scratch = new Owned();
                Owned results = new Owned()) {
            DeviceCells converter = new DeviceCells(text, scratch.add(Launches.upload(new long[words])));
            List<Started> started = converter.start(columns, scratch);
            long[] totals = Launches.download(converter.totals, 0, words);
            if (!fit(started, totals, 0)) {
                return null;
            }
            List<ColumnVector> vectors = new ArrayList<>();
            for (Started column : started) {
                try (Owned buffers = new Owned()) {
                    vectors.add(results.add(buffers.handOver(
                            converter.finish(column, totals, buffers).toVector())));
                }
            }
            return results.handOver(vectors);
        }
    }

    private List<Started> start(List<Cells> columns, Owned scratch) {
        return columns.stream().map(cells -> start(cells, scratch)).toList();
    }

    @SuppressWarnings("EnumOrdinal") // The kernel numbers the kinds alike.
    private Started start(Cells cells, Owned scratch) {
        int firstTotal = TOTALS * started++;
        int count = cells.count();
        CellType type = CellType.of(cells.field(), cells.lossless());
        boolean isText = type != null && type.kind() == CellType.Kind.TEXT;
        int width = type == null ? 0 : isText ? Integer.BYTES : type.width();
        DeviceMemoryBuffer validity = scratch.add(Launches.allocate(Sizes.roundUp(Buffers.bitmapBytes(count), 64)));
        DeviceMemoryBuffer values =
                type == null ? null : scratch.add(Launches.allocate((long) width * (isText ? count + 1 : count)));
        if (count > 0) {
            PROGRAM.launch(
                    "convert_cells",
                    count,
                    text,
                    cells.spans(),
                    count,
                    Launches.address(values),
                    validity.getAddress(),
                    totals.getAddress() + 8L * firstTotal,
                    type == null ? NESTED : type.kind().ordinal(),
                    width,
                    type == null ? 0 : type.precision(),
                    type == null ? 0 : type.scale(),
                    cells.lossless() ? 1 : 0);
        }
        if (isText) {
            PrefixSums.exclusive(Launches.address(values), count);
        }
        return new Started(cells, firstTotal, validity, values, start(cells.children(), scratch));
    }

    /** A field of a null struct is null too, whatever its schema says. */
    private static boolean fit(List<Started> columns, long[] totals, long inheritedNulls) {
        return columns.stream().allMatch(column -> {
            long nulls = totals[column.firstTotal() + NULLS];
            return totals[column.firstTotal() + REFUSED] == 0
                    && (column.cells().field().isNullable() || nulls == inheritedNulls)
                    && fit(column.children(), totals, column.cells().offsets() == null ? nulls : 0);
        });
    }

    private ColumnParts finish(Started column, long[] totals, Owned buffers) {
        Cells cells = column.cells();
        long nulls = totals[column.firstTotal() + NULLS];
        boolean isText = Layout.of(cells.field()).kind() == Layout.Kind.BYTES;
        return new ColumnParts(
                CudfTypes.of(cells.field()),
                cells.count(),
                nulls,
                share(nulls == 0 ? null : column.validity(), buffers),
                share(isText ? column.values() : cells.offsets(), buffers),
                isText
                        ? copyText(column, totals[column.firstTotal() + TEXT_BYTES], buffers)
                        : share(cells.count() == 0 ? null : column.values(), buffers),
                column.children().stream()
                        .map(child -> finish(child, totals, buffers))
                        .toList());
    }

    private @Nullable DeviceMemoryBuffer copyText(Started column, long bytes, Owned buffers) {
        if (bytes == 0) {
            return null;
        }
        int count = column.cells().count();
        DeviceMemoryBuffer data = buffers.add(Launches.allocate(bytes));
        long threadsInCell = Long.highestOneBit(Math.max(1, Math.min(32, bytes / count / 4)));
        PROGRAM.launch(
                "copy_cells",
                count * threadsInCell,
                text,
                column.cells().spans(),
                count,
                requireNonNull(column.values()).getAddress(),
                data.getAddress(),
                threadsInCell);
        return data;
    }

    private static @Nullable DeviceMemoryBuffer share(@Nullable DeviceMemoryBuffer buffer, Owned owner) {
        if (buffer != null) {
            owner.add(buffer).incRefCount();
        }
        return buffer;
    }
}
