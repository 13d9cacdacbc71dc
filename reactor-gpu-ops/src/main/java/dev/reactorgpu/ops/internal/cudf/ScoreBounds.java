package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@code bounds.cu} on some rows at a time, so that the bounds take little memory, and then a kernel that reads them. */
final class ScoreBounds implements Resource {
    private static final int TILE = 64;
    private static final int PANEL = 2 * TILE;
    private static final int PACKED_BY_BLOCK = 8;
    private static final int BYTES_FOR_TILE = 2 * Float.BYTES;
    private static final long MOST_BYTES = 64 * Sizes.MIB;

    private final Owned scratch = new Owned();
    private final Program program;
    private final Matrix rows;
    private final Matrix columns;
    private final int @Nullable [] starts;
    private final boolean dot;

    /** With starts, the matrices are the same, and a row meets only those from its start up to itself. */
    ScoreBounds(Program program, Matrix rows, Matrix columns, int @Nullable [] starts, boolean dot) {
        this.program = program;
        this.rows = rows;
        this.columns = columns;
        this.starts = starts;
        this.dot = dot;
    }

    private record Packed(long halves, long norms) {}

    /** The rows of one launch, and the most tiles of columns that a panel of them meets. */
    private record Band(int from, int to, int tiles) {
        long bytes() {
            return (long) (to - from) * tiles * BYTES_FOR_TILE;
        }
    }

    static long address(Matrix matrix) {
        return Launches.data(CudfBatch.columnsOf(matrix.batch()).get(0));
    }

    /** Launches a kernel of {@code matches.cu} for all rows. It takes these arguments, and then the matrices and the band. */
    void match(String kernel, int threadsForRow, long... arguments) {
        long stride = Matrix.stride(rows.width());
        Packed a = pack(rows);
        Packed b = starts == null ? pack(columns) : a;
        List<Band> bands = bands();
        long bounds = allocate(bands.stream().mapToLong(Band::bytes).max().orElseThrow());
        long startsAddress =
                starts == null ? 0 : scratch.add(Launches.upload(starts)).getAddress();
        for (Band band : bands) {
            long[] fields = {bounds, startsAddress, band.from, band.to, band.tiles, columns.rows(), dot ? 0 : 1};
            program.launchBlocksOf(
                    PANEL,
                    "bound_scores",
                    parts(band.to - band.from, PANEL) * (band.tiles / 2),
                    join(new long[] {a.halves, a.norms, b.halves, b.norms, stride}, fields));
            program.launch(
                    kernel,
                    (long) threadsForRow * (band.to - band.from),
                    join(arguments, new long[] {address(rows), a.norms, address(columns), stride}, fields));
        }
    }

    private static long[] join(long[]... parts) {
        return Stream.of(parts).flatMapToLong(LongStream::of).toArray();
    }

    private static int parts(int count, int size) {
        return (count + size - 1) / size;
    }

    private long allocate(long bytes) {
        return scratch.add(Launches.allocate(bytes)).getAddress();
    }

    private Packed pack(Matrix matrix) {
        long padded = Sizes.roundUp(matrix.rows(), PANEL);
        int stride = Matrix.stride(matrix.width());
        Packed packed = new Packed(allocate(padded * stride * Short.BYTES), allocate(padded * Float.BYTES));
        program.launchBlocks(
                "pack", padded / PACKED_BY_BLOCK, address(matrix), matrix.rows(), stride, packed.halves, packed.norms);
        return packed;
    }

    private List<Band> bands() {
        long halfOfLarger = Math.max(rows.rows(), columns.rows()) * Matrix.rowBytes(rows.width()) / 2;
        long room = Sizes.clamp(halfOfLarger, VectorKernels.LEAST_SCRATCH / 2, MOST_BYTES);
        List<Band> bands = new ArrayList<>();
        Band band = new Band(0, 0, 0);
        for (int from = 0; from < rows.rows(); from += PANEL) {
            int to = Math.min(from + PANEL, rows.rows());
            int tiles = 2 * (starts == null ? parts(columns.rows(), PANEL) : parts(to, PANEL) - starts[from] / PANEL);
            Band longer = new Band(band.from, to, Math.max(band.tiles, tiles));
            if (from > 0 && longer.bytes() > room) {
                bands.add(band);
                band = new Band(from, to, tiles);
            } else {
                band = longer;
            }
        }
        bands.add(band);
        return bands;
    }

    @Override
    public void close() {
        scratch.close();
    }
}
