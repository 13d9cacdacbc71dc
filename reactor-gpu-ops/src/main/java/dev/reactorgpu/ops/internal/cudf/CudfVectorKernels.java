package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.cudf.TextBuffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds candidates with float16 products, on tensor cores where there are some, and chooses among them in float32. */
public final class CudfVectorKernels implements VectorKernels {
    private static final int WARP = 32;
    private static final int BLOCK = 256;
    private static final Program PROGRAM =
            new Program(CudfVectorKernels.class, "matrix.cu", "products.cu", "bounds.cu", "matches.cu");

    private final Program program;

    public CudfVectorKernels() {
        this(PROGRAM);
    }

    private CudfVectorKernels(Program program) {
        this.program = program;
    }

    /** Computes as an older GPU does, with plain tensor cores or none, so that tests can run those paths on any. */
    static VectorKernels asOlderGpu(boolean tensorCores) {
        return new CudfVectorKernels(PROGRAM.defining("PRODUCTS " + (tensorCores ? 1 : 0)));
    }

    private static ColumnVector first(Batch batch) {
        return CudfBatch.columnsOf(batch).get(0);
    }

    private static DeviceMemoryBuffer zeroedWord(Owned owner) {
        return owner.add(Launches.upload(new long[1]));
    }

    @Override
    public int longest(Batch lists) {
        try (ColumnVector lengths = first(lists).countElements();
                Scalar longest = lengths.max()) {
            return longest.isValid() ? longest.getInt() : 0;
        }
    }

    @Override
    public Batch toMatrix(Batch batch, VectorColumn column, boolean withLists) {
        ColumnVector lists = first(batch);
        int rows = batch.rows();
        Matrix.requireOneColumn(rows, column.width());
        try (Owned temporary = new Owned();
                Owned result = new Owned()) {
            ColumnView elements = temporary.add(lists.getChildColumnView(0));
            if (elements.getNullCount() > 0) {
                throw column.nullElement();
            }
            ColumnVector matrix = result.add(unfilledMatrix(rows, column.width()));
            ColumnVector usable = result.add(Launches.unfilled(DType.BOOL8, rows));
            ColumnVector scaled = withLists ? result.add(copyOf(lists, elements)) : null;
            DeviceMemoryBuffer status = zeroedWord(temporary);
            program.launch(
                    "to_matrix",
                    (long) WARP * rows,
                    Launches.data(elements),
                    column.elementBytes(),
                    lists.getOffsets().getAddress(),
                    rows,
                    column.width(),
                    Matrix.stride(column.width()),
                    column.unit() ? 1 : 0,
                    Launches.data(matrix),
                    matrix.getOffsets().getAddress(),
                    Launches.data(usable),
                    scaled == null ? 0 : Launches.data(temporary.add(scaled.getChildColumnView(0))),
                    status.getAddress());
            long found = Launches.download(status, 0, 1)[0];
            if (found != 0) {
                throw (int) found != 0 ? column.wrongWidth((int) found) : column.tooLong();
            }
            return result.handOver(
                    new CudfBatch(rows, scaled == null ? List.of(matrix, usable) : List.of(matrix, usable, scaled)));
        }
    }

    private static ColumnVector unfilledMatrix(int rows, int width) {
        try (Owned owned = new Owned()) {
            DeviceMemoryBuffer data = owned.add(Launches.allocate(rows * Matrix.rowBytes(width)));
            DeviceMemoryBuffer offsets = owned.add(Launches.allocate(Integer.BYTES * (rows + 1L)));
            return owned.handOver(TextBuffers.column(DType.STRING, rows, 0, data, null, offsets));
        }
    }

    /** A vector would only count another reference. A view of it is really copied. */
    private static ColumnVector copyOf(ColumnVector lists, ColumnView elements) {
        try (ColumnView view = new ColumnView(
                DType.LIST,
                lists.getRowCount(),
                Optional.of(lists.getNullCount()),
                lists.getValid(),
                lists.getOffsets(),
                new ColumnView[] {elements})) {
            return view.copyToColumnVector();
        }
    }

    @Override
    public Batch nearest(Matrix rows, Matrix columns) {
        return matches(new ScoreBounds(program, rows, columns, null, false), "nearest", WARP, rows.rows());
    }

    @Override
    public Batch nearestEarlier(Matrix rows, int[] starts) {
        return matches(new ScoreBounds(program, rows, rows, starts, false), "nearest", WARP, rows.rows());
    }

    @Override
    public Batch top(Matrix rows, Matrix columns, @Nullable Batch earlier, int k, boolean dot) {
        int known = earlier == null ? 0 : earlier.rows();
        return matches(
                new ScoreBounds(program, rows, columns, null, dot),
                "top",
                BLOCK,
                rows.rows() * k,
                earlier == null ? 0 : Launches.data(first(earlier)),
                known / rows.rows(),
                known,
                k);
    }

    /** Closes the bounds. The kernel fills a column of numbers and one of scores, which follow its other arguments. */
    private static Batch matches(ScoreBounds bounds, String kernel, int threadsForRow, int count, long... arguments) {
        try (Owned result = new Owned();
                bounds) {
            List<ColumnVector> columns = List.of(
                    result.add(Launches.unfilled(DType.INT32, count)),
                    result.add(Launches.unfilled(DType.FLOAT32, count)));
            bounds.match(
                    kernel,
                    threadsForRow,
                    LongStream.concat(LongStream.of(arguments), columns.stream().mapToLong(Launches::data))
                            .toArray());
            return result.handOver(new CudfBatch(count, columns));
        }
    }

    @Override
    public Batch distances(Matrix rows, Matrix columns, Batch nearest) {
        int count = rows.rows();
        try (Owned temporary = new Owned();
                Owned result = new Owned()) {
            ColumnVector l2 = temporary.add(Launches.unfilled(DType.FLOAT32, count));
            ColumnVector cosine = temporary.add(Launches.unfilled(DType.FLOAT32, count));
            DeviceMemoryBuffer validity = temporary.add(Launches.allocate(count / Byte.SIZE + 64));
            Cuda.asyncMemset(validity.getAddress(), (byte) -1, validity.getLength());
            DeviceMemoryBuffer nullCount = zeroedWord(temporary);
            program.launch(
                    "distances",
                    (long) WARP * count,
                    ScoreBounds.address(rows),
                    count,
                    Matrix.stride(rows.width()),
                    ScoreBounds.address(columns),
                    Launches.data(first(nearest)),
                    Launches.data(l2),
                    Launches.data(cosine),
                    validity.getAddress(),
                    nullCount.getAddress());
            long nulls = Launches.download(nullCount, 0, 1)[0];
            List<ColumnVector> all = Stream.of(first(nearest), l2, cosine)
                    .map(column -> nulls == 0
                            ? column.incRefCount()
                            : temporary
                                    .add(new ColumnView(
                                            column.getType(), count, Optional.of(nulls), column.getData(), validity))
                                    .copyToColumnVector())
                    .map(result::add)
                    .toList();
            return result.handOver(new CudfBatch(count, all));
        }
    }

    @Override
    public int @Nullable [] closer(Matrix rows, Matrix columns, float[] floors, int capacity) {
        try (Owned temporary = new Owned()) {
            int[] bits = IntStream.range(0, floors.length)
                    .map(i -> Float.floatToIntBits(floors[i]))
                    .toArray();
            DeviceMemoryBuffer count = zeroedWord(temporary);
            DeviceMemoryBuffer found = temporary.add(Launches.allocate(3L * Integer.BYTES * capacity));
            long floorsAddress = temporary.add(Launches.upload(bits)).getAddress();
            temporary
                    .add(new ScoreBounds(program, rows, columns, null, false))
                    .match("closer", WARP, floorsAddress, capacity, count.getAddress(), found.getAddress());
            long pairs = Launches.download(count, 0, 1)[0];
            return pairs > capacity ? null : Launches.downloadInts(found, 3 * (int) pairs);
        }
    }

    @Override
    public Batch emptySums(int length) {
        try (Scalar zero = Scalar.fromLong(0)) {
            return new CudfBatch(length, List.of(ColumnVector.fromScalar(zero, length)));
        }
    }

    @Override
    public void addToClusters(Matrix rows, Batch nearest, Batch sums) {
        int stride = Matrix.stride(rows.width());
        try (Table clusters = new Table(first(nearest));
                ColumnVector order = clusters.sortOrder(OrderByArg.asc(0))) {
            program.launch(
                    "add_to_clusters",
                    Sizes.roundUp(rows.rows(), WARP) / WARP * stride,
                    ScoreBounds.address(rows),
                    rows.rows(),
                    stride,
                    Launches.data(first(nearest)),
                    Launches.data(order),
                    ONE,
                    Launches.data(first(sums)));
        }
    }
}
