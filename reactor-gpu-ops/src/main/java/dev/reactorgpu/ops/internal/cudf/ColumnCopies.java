package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.cudf.TextBuffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.function.cudf.NestedColumns;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Gathers and concatenates columns with the kernels of {@code copies.cu}, which wait for the stream once at most. cuDF waits about ten times
 * for each column of text, and gets only the nested ones. The caller's owner gets all results.
 */
final class ColumnCopies {
    private static final Program PROGRAM =
            new Program(ColumnCopies.class, "hashing.cu", "index.cu", "pipeline.cu", "copies.cu");

    /** As in the kernels. */
    private static final int UNITS_IN_BLOCK = 16384;

    private static final int GATHERED_WORDS = 9;
    private static final int MOST_BLOCKS = 1024;

    /** The kernels' {@code Unit}. */
    private static final int BYTE = 0;

    private static final int OFFSET = 1;
    private static final int BIT = 2;

    private ColumnCopies() {}

    static boolean isFlat(ColumnView column) {
        return !column.getType().isNestedType();
    }

    /** The rows with these int32 numbers, of which there are some. With {@code beyond}, a number may lie beyond the columns, and gives null. */
    static List<ColumnVector> gather(List<ColumnVector> columns, ColumnView numbers, boolean beyond, Owned owner) {
        Iterator<ColumnVector> flat = gatherFlat(
                        Lists.filter(columns, ColumnCopies::isFlat),
                        Launches.data(numbers),
                        0,
                        (int) numbers.getRowCount(),
                        beyond,
                        owner)
                .iterator();
        return columns.stream()
                .map(column -> isFlat(column) ? flat.next() : owner.add(NestedColumns.gather(List.of(column), numbers)))
                .toList();
    }

    /** So many rows of flat columns, from the first on. */
    static List<ColumnVector> slice(List<ColumnVector> columns, int first, int rows, Owned owner) {
        return gatherFlat(columns, 0, first, rows, false, owner);
    }

    private static List<ColumnVector> gatherFlat(
            List<ColumnVector> columns, long numbers, int first, int rows, boolean beyond, Owned owner) {
        if (columns.isEmpty()) {
            return List.of();
        }
        long chunk = Sizes.roundUp((rows - 1) / MOST_BLOCKS + 1, 256);
        long blocks = (rows - 1) / chunk + 1;
        try (Owned scratch = new Owned()) {
            List<OutputBuffers> outputs = OutputBuffers.allocate(
                    columns.stream().map(ColumnView::getType).toList(),
                    rows,
                    i -> beyond || columns.get(i).getNullCount() > 0,
                    scratch);
            boolean hasText = outputs.stream().anyMatch(OutputBuffers::isText);
            long blockBytes = hasText
                    ? scratch.add(Launches.allocate(8 * blocks * columns.size()))
                            .getAddress()
                    : 0;
            Function<String, DeviceMemoryBuffer> launch = kernel -> {
                DeviceMemoryBuffer described = scratch.add(describe(columns, outputs));
                PROGRAM.launchBlocks(
                        kernel,
                        blocks * columns.size(),
                        described.getAddress(),
                        numbers,
                        first,
                        columns.get(0).getRowCount(),
                        rows,
                        blocks,
                        chunk,
                        blockBytes);
                return described;
            };
            DeviceMemoryBuffer counted = launch.apply("gather_values");
            int words = GATHERED_WORDS * columns.size();
            long[] counts = hasText || outputs.stream().anyMatch(output -> output.validity() != 0)
                    ? Launches.download(counted, 0, words)
                    : new long[words];
            if (hasText) {
                IntStream.range(0, outputs.size())
                        .filter(i -> outputs.get(i).isText())
                        .forEach(i -> outputs.get(i).allocateText(counts[GATHERED_WORDS * (i + 1) - 1]));
                var unused = launch.apply("gather_text");
            }
            return IntStream.range(0, outputs.size())
                    .mapToObj(i -> owner.add(outputs.get(i).finish(counts[GATHERED_WORDS * (i + 1) - 2])))
                    .toList();
        }
    }

    private static DeviceMemoryBuffer describe(List<ColumnVector> columns, List<OutputBuffers> outputs) {
        LongStream.Builder words = LongStream.builder();
        for (int i = 0; i < columns.size(); i++) {
            Launches.describe(columns.get(i), words);
            OutputBuffers output = outputs.get(i);
            words.add(columns.get(i).getType().getSizeInBytes())
                    .add(output.data())
                    .add(output.validity())
                    .add(output.offsets())
                    .add(0)
                    .add(0);
        }
        return Launches.upload(words.build().toArray());
    }

    /** Takes the parts of each column, all of which have rows. */
    static List<ColumnVector> concatenate(List<List<ColumnVector>> columns, int rows, Owned owner) {
        List<List<ColumnVector>> flat = Lists.filter(columns, parts -> isFlat(parts.get(0)));
        long[] nulls = flat.stream()
                .mapToLong(parts ->
                        parts.stream().mapToLong(ColumnView::getNullCount).sum())
                .toArray();
        try (Owned scratch = new Owned()) {
            List<OutputBuffers> outputs = OutputBuffers.allocate(
                    flat.stream().map(parts -> parts.get(0).getType()).toList(), rows, i -> nulls[i] > 0, scratch);
            Pieces pieces = new Pieces();
            for (int i = 0; i < flat.size(); i++) {
                pieces.addColumn(flat.get(i), outputs.get(i));
            }
            if (pieces.count > 0) {
                PROGRAM.launchBlocks(
                        "concatenate",
                        pieces.blocks,
                        scratch.add(Launches.upload(pieces.words.build().toArray()))
                                .getAddress(),
                        pieces.count);
            }
            Iterator<ColumnVector> made = IntStream.range(0, flat.size())
                    .mapToObj(i -> outputs.get(i).finish(nulls[i]))
                    .iterator();
            return columns.stream()
                    .map(parts -> owner.add(
                            isFlat(parts.get(0))
                                    ? made.next()
                                    : ColumnVector.concatenate(parts.toArray(ColumnView[]::new))))
                    .toList();
        }
    }

    /** The kernels' {@code Piece}s. */
    private static final class Pieces {
        final LongStream.Builder words = LongStream.builder();
        int count;
        long blocks;

        void addColumn(List<ColumnVector> parts, OutputBuffers output) {
            output.clearValidity();
            if (output.isText()) {
                output.allocateText(parts.stream().mapToLong(Pieces::dataBytes).sum());
            }
            long row = 0;
            long bytes = 0;
            for (ColumnVector part : parts) {
                add(BYTE, Launches.data(part), output.data() + bytes, dataBytes(part), 0);
                if (output.isText()) {
                    // The last offset of one part is the first of the next, so both write the same there.
                    add(
                            OFFSET,
                            Launches.address(part.getOffsets()),
                            output.offsets() + 4 * row,
                            part.getRowCount() + 1,
                            bytes);
                }
                if (output.validity() != 0) {
                    add(
                            BIT,
                            part.getNullCount() == 0 ? 0 : Launches.address(part.getValid()),
                            output.validity(),
                            part.getRowCount(),
                            row);
                }
                row += part.getRowCount();
                bytes += dataBytes(part);
            }
        }

        private static long dataBytes(ColumnView part) {
            return part.getType().equals(DType.STRING)
                    ? TextBuffers.length(part)
                    : part.getRowCount() * part.getType().getSizeInBytes();
        }

        private void add(int unit, long from, long to, long units, long shift) {
            if (units > 0) {
                words.add(blocks).add(unit).add(from).add(to).add(units).add(shift);
                blocks += (units - 1) / UNITS_IN_BLOCK + 1;
                count++;
            }
        }
    }
}
