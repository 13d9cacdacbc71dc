package dev.reactorgpu.ops.internal.cpu;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cpu.CpuBatch;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Compares vectors in Java. What {@code nearestCentroid} needs also works on a GPU's batches, for one without NVRTC. */
public final class CpuVectorKernels implements VectorKernels {
    private final Backend backend;
    private final BufferAllocator allocator;

    public CpuVectorKernels(Backend backend, BufferAllocator allocator) {
        this.backend = backend;
        this.allocator = allocator;
    }

    private HostTable firstColumn(Batch batch, ValueType type) {
        try (Batch first = backend.select(batch, 0)) {
            return backend.download(first, schemaOf(type), allocator::buffer);
        }
    }

    private static Schema schemaOf(ValueType... types) {
        return new Schema(Stream.of(types).map(type -> type.field("value")).toList());
    }

    private HostMatrix read(Matrix matrix) {
        try (HostTable table = firstColumn(matrix.batch(), matrix.type())) {
            return HostMatrix.of(table.column(0), matrix.rows(), matrix.width());
        }
    }

    private int[] numbers(Batch nearest) {
        try (HostTable table = firstColumn(nearest, ValueType.INT32)) {
            return IntStream.range(0, table.rows())
                    .map(row -> (int) table.column(0).getLong(row))
                    .toArray();
        }
    }

    private Batch matches(int[] columns, float[] scores) {
        try (HostColumn first = Cells.integers(4, columns.length, i -> columns[i], allocator);
                HostColumn second = Cells.integers(4, scores.length, i -> Float.floatToIntBits(scores[i]), allocator)) {
            return backend.upload(
                    new HostTable(columns.length, List.of(first, second)),
                    schemaOf(ValueType.INT32, ValueType.FLOAT32));
        }
    }

    @Override
    public int longest(Batch lists) {
        HostColumn column = CpuBatch.tableOf(lists).column(0);
        return IntStream.range(0, lists.rows())
                .map(row -> column.offset(row + 1) - column.offset(row))
                .max()
                .orElse(0);
    }

    @Override
    public Batch toMatrix(Batch lists, VectorColumn column, boolean withLists) {
        ValueType listType = ValueType.of(column.field());
        try (HostTable copy = firstColumn(lists, listType)) {
            CpuMatrixBuilder built = new CpuMatrixBuilder(copy.column(0), column);
            try (HostColumn matrix = built.matrix.toColumn(allocator);
                    HostColumn usable =
                            Cells.column(ValueType.BOOL, copy.rows(), row -> built.usable[row], allocator)) {
                return withLists
                        ? backend.upload(
                                new HostTable(copy.rows(), List.of(matrix, usable, copy.column(0))),
                                schemaOf(Matrix.TYPE, ValueType.BOOL, listType))
                        : backend.upload(
                                new HostTable(copy.rows(), List.of(matrix, usable)),
                                schemaOf(Matrix.TYPE, ValueType.BOOL));
            }
        }
    }

    @Override
    public Batch nearest(Matrix rows, Matrix columns) {
        return nearest(read(rows), read(columns), row -> 0, row -> columns.rows());
    }

    @Override
    public Batch nearestEarlier(Matrix rows, int[] starts) {
        HostMatrix matrix = read(rows);
        return nearest(matrix, matrix, row -> starts[row], row -> row);
    }

    private Batch nearest(HostMatrix rows, HostMatrix columns, IntUnaryOperator from, IntUnaryOperator to) {
        int[] best = new int[rows.rows()];
        float[] scores = new float[rows.rows()];
        Arrays.fill(best, -1);
        Arrays.fill(scores, Float.NEGATIVE_INFINITY);
        int[] ends = IntStream.range(0, rows.rows())
                .map(row -> rows.squaredLength(row) > 0 ? to.applyAsInt(row) : 0)
                .toArray();
        PairScores.inRanges(rows, columns, false, from, row -> ends[row], (row, column, score) -> {
            if (score > scores[row] || best[row] < 0) {
                best[row] = column;
                scores[row] = score;
            }
        });
        return matches(best, scores);
    }

    @Override
    public Batch distances(Matrix rows, Matrix columns, Batch nearest) {
        HostMatrix vectors = read(rows);
        HostMatrix centroids = read(columns);
        int[] ids = numbers(nearest);
        Schema schema = schemaOf(ValueType.INT32, ValueType.FLOAT32, ValueType.FLOAT32);
        try (TableBuilder builder = new TableBuilder(schema.getFields(), allocator)) {
            for (int row = 0; row < ids.length; row++) {
                if (ids[row] < 0) {
                    IntStream.range(0, 3)
                            .forEach(column -> builder.column(column).appendNull());
                    continue;
                }
                float[] vector = vectors.row(row);
                float[] centroid = centroids.row(ids[row]);
                double toUnit = 1 / Math.sqrt(centroids.squaredLength(ids[row]));
                builder.column(0).appendLong(ids[row]);
                builder.column(1).appendLong(Float.floatToIntBits((float) Math.sqrt(squares(vector, centroid, 1))));
                builder.column(2).appendLong(Float.floatToIntBits((float) squares(vector, centroid, toUnit) / 2));
            }
            try (HostTable table = builder.build(ids.length)) {
                return backend.upload(table, schema);
            }
        }
    }

    private static double squares(float[] vector, float[] other, double scale) {
        double squares = 0;
        for (int i = 0; i < vector.length; i++) {
            double difference = vector[i] - scale * other[i];
            squares += difference * difference;
        }
        return squares;
    }

    @Override
    public int @Nullable [] closer(Matrix rows, Matrix columns, float[] floors, int capacity) {
        IntStream.Builder found = IntStream.builder();
        long[] count = {0};
        PairScores.all(read(rows), read(columns), false, (row, column, score) -> {
            if (score > floors[row] && count[0]++ < capacity) {
                found.add(row).add(column).add(Float.floatToIntBits(score));
            }
        });
        return count[0] > capacity ? null : found.build().toArray();
    }

    private record Match(int source, float score) {
        static final Comparator<Match> WORST_FIRST =
                Comparator.comparingDouble(Match::score).thenComparingInt(match -> -match.source);
    }

    @Override
    public Batch top(Matrix rows, Matrix columns, @Nullable Batch earlier, int k, boolean dot) {
        List<PriorityQueue<Match>> best = Stream.generate(() -> new PriorityQueue<>(Match.WORST_FIRST))
                .limit(rows.rows())
                .toList();
        int known = earlier == null ? 0 : earlier.rows();
        for (int i = 0; earlier != null && i < known; i++) {
            float score = CpuBatch.tableOf(earlier).column(0).data().getFloat(4L * i);
            best.get(i / (known / rows.rows())).add(new Match(i, score));
        }
        PairScores.all(read(rows), read(columns), dot, (row, column, score) -> {
            PriorityQueue<Match> queue = best.get(row);
            if (queue.size() == k && score > queue.element().score) {
                queue.remove();
            }
            if (queue.size() < k) {
                queue.add(new Match(known + column, score));
            }
        });
        int[] sources = new int[rows.rows() * k];
        float[] scores = new float[sources.length];
        for (int i = sources.length - 1; i >= 0; i--) {
            Match worst = best.get(i / k).remove();
            sources[i] = worst.source;
            scores[i] = worst.score;
        }
        return matches(sources, scores);
    }

    @Override
    public Batch emptySums(int length) {
        try (HostColumn zeros = Cells.integers(8, length, i -> 0, allocator)) {
            return backend.upload(new HostTable(length, List.of(zeros)), schemaOf(ValueType.INT64));
        }
    }

    @Override
    public void addToClusters(Matrix rows, Batch nearest, Batch sums) {
        float[] values = read(rows).values();
        int[] clusters = numbers(nearest);
        int stride = Matrix.stride(rows.width());
        ArrowBuf data = CpuBatch.tableOf(sums).column(0).data();
        synchronized (data) {
            for (int row = 0; row < clusters.length; row++) {
                long first = clusters[row] * (stride + 1L);
                for (int i = 0; i < rows.width(); i++) {
                    add(data, first + i, (long) Math.rint(values[row * rows.width() + i] * ONE));
                }
                add(data, first + stride, 1);
            }
        }
    }

    private static void add(ArrowBuf sums, long index, long value) {
        sums.setLong(Long.BYTES * index, sums.getLong(Long.BYTES * index) + value);
    }
}
