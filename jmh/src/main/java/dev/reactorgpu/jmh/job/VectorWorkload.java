package dev.reactorgpu.jmh.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.ops.vector.Vectors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Embeddings with a string id, in Snappy files of about 200 MB. Every value follows from its row's number.
 *
 * @param hotShare the share of rows that have key 0
 * @param textBytes the mean length of an extra text column, or 0 for none
 */
record VectorWorkload(long rows, int width, int keys, boolean half, double hotShare, int textBytes, boolean byPyarrow)
        implements Workload {
    static final String VECTOR = "embedding";

    private static final long VALUES_IN_FILE = 128_000L * 384;
    private static final int VALUES_IN_TABLE = 1 << 19;
    private static final int SAMPLED_FILES = 16;
    private static final int SAMPLED_ROWS = 64;

    @Override
    public String describe() {
        return String.format(
                Locale.ROOT,
                "%,d rows x %d float%d, %,d keys%s%s, written by %s",
                rows,
                width,
                half ? 16 : 32,
                keys,
                hotShare > 0 ? ", a share of " + hotShare + " on one" : "",
                textBytes > 0 ? ", " + textBytes + " bytes of prose" : "",
                byPyarrow ? "pyarrow with its defaults" : "reactor-gpu with Snappy");
    }

    @Override
    public boolean compresses() {
        return false;
    }

    private float[] vector(long row) {
        float[] vector = new float[width];
        NormalVectors.fill(row, vector);
        for (int i = 0; half && i < width; i++) {
            vector[i] = Float16.toFloat(Float16.toFloat16(vector[i]));
        }
        return vector;
    }

    @Override
    public void generate(Path folder) {
        generate(folder, NormalVectors::fill);
    }

    void generate(Path folder, RowVectors vectors) {
        int rowsInFile = (int) Math.max(1, Math.min(VALUES_IN_FILE / width, (rows + 3) / 4));
        List<Long> firstRows = LongStream.iterate(0, row -> row < rows, row -> row + rowsInFile)
                .boxed()
                .toList();
        try (GpuContext cpu = GpuContext.builder().backend(BackendKind.CPU).build()) {
            Parallel.forEach(firstRows, Threads.cores(), first -> {
                Path part = folder.resolve(String.format(Locale.ROOT, "%012d", first));
                ParquetSink.to(part)
                        .compression(Compression.SNAPPY)
                        .maxFileSize(Long.MAX_VALUE)
                        .write(tables(cpu, vectors, first, Math.min(rows, first + rowsInFile)))
                        .block();
            });
        }
        if (byPyarrow) {
            Pyarrow.run("rewrite", folder, folder);
        }
    }

    /** The allocator reuses the memory of small tables. For large ones it asks the kernel, which takes longer than the rest. */
    private Flux<GpuTable> tables(GpuContext context, RowVectors vectors, long from, long to) {
        int step = Math.max(1, VALUES_IN_TABLE / width);
        return Flux.fromStream(LongStream.iterate(from, row -> row < to, row -> row + step)
                        .boxed())
                .map(first -> table(context, vectors, first, (int) Math.min(step, to - first)));
    }

    private GpuTable table(GpuContext context, RowVectors vectors, long first, int count) {
        ArrowType element =
                new ArrowType.FloatingPoint(half ? FloatingPointPrecision.HALF : FloatingPointPrecision.SINGLE);
        List<Field> fields = List.of(
                        Field.nullable("id", ArrowType.Utf8.INSTANCE),
                        Types.list(VECTOR, true, Field.nullable("element", element)),
                        Field.nullable(KEY, new ArrowType.Int(32, true)),
                        Field.nullable("text", ArrowType.Utf8.INSTANCE))
                .subList(0, textBytes > 0 ? 4 : 3);
        Engine engine = Internals.engine(context);
        SplittableRandom random = new SplittableRandom(~first);
        float[] vector = new float[width];
        ByteBuffer bytes = ByteBuffer.allocate(width * (half ? 2 : 4)).order(ByteOrder.LITTLE_ENDIAN);
        try (TableBuilder table = new TableBuilder(fields, engine.hostAllocator())) {
            ColumnBuilder elements = table.column(1).child(0);
            elements.data().reserve((long) count * bytes.capacity());
            for (long row = first; row < first + count; row++) {
                append("doc-" + Long.toString(1_000_000_000_000L + row).substring(1), table.column(0));
                vectors.fill(row, vector);
                if (half) {
                    IntStream.range(0, width).forEach(i -> bytes.putShort(2 * i, Float16.toFloat16(vector[i])));
                } else {
                    bytes.asFloatBuffer().put(vector);
                }
                elements.data().append(bytes.array(), 0, bytes.capacity());
                elements.endRows(width);
                table.column(1).endRow();
                table.column(2).appendLong(random.nextDouble() < hotShare ? 0 : random.nextInt(keys));
                if (textBytes > 0) {
                    append(Prose.next(random, textBytes), table.column(3));
                }
            }
            return Internals.publish(engine.adopt(table.build(count), new Schema(fields), "the generator"));
        }
    }

    private static void append(String text, ColumnBuilder column) {
        column.appendBytes(text.getBytes(UTF_8), 0, text.length());
    }

    /** Unit vectors in random directions, one for each key. */
    float[][] centroids() {
        return LongStream.range(0, keys)
                .mapToObj(id -> Geometry.unit(vector(~id)))
                .toArray(float[][]::new);
    }

    @Override
    public void check(Path input, Path output) {
        Sql.requireSameRows(input, output, "id, key::INTEGER" + (textBytes > 0 ? ", text" : ""));
        forSample(output, "0, 0", (row, found) -> Arrays.equals(floats(found.get(1)), vector(row)));
    }

    /** Searches all centroids again, in double precision, for a sample. */
    void checkClustered(Path input, Path output) {
        Sql.requireSameRows(input, output, "id, key::INTEGER");
        float[][] centroids = centroids();
        forSample(output, Vectors.CENTROID + ", " + Vectors.L2_DISTANCE, (row, found) -> {
            float[] unit = Geometry.unit(vector(row));
            double chosen = Geometry.distance(unit, centroids[((Number) requireNonNull(found.get(2))).intValue()]);
            return Geometry.distance(unit, floats(found.get(1))) < (half ? 1e-3 : 1e-6)
                    && Arrays.stream(centroids).allMatch(centroid -> Geometry.distance(unit, centroid) > chosen - 1e-5)
                    && Math.abs(((Number) requireNonNull(found.get(3))).doubleValue() - chosen) < 1e-5;
        });
    }

    private void forSample(Path output, String moreColumns, BiPredicate<Long, List<@Nullable Object>> isRight) {
        Object values = Sql.run("SELECT sum(num_values)::BIGINT FROM parquet_metadata("
                        + Sql.literal(output + "/**/*.parquet") + ") WHERE path_in_schema LIKE '" + VECTOR + "%'")
                .get(0)
                .get(0);
        if (!Long.valueOf(rows * width).equals(values)) {
            throw new IllegalStateException("the vectors have " + values + " elements instead of " + rows * width);
        }
        List<Path> files = Folders.parquetFiles(output);
        int step = (files.size() + SAMPLED_FILES - 1) / SAMPLED_FILES;
        IntStream.range(0, files.size()).filter(i -> i % step == 0).parallel().forEach(i -> {
            String from = " FROM read_parquet(" + Sql.literal(files.get(i)) + ", hive_partitioning = true)";
            for (List<@Nullable Object> found : Sql.run(
                    "SET threads = 1", "SELECT id, " + VECTOR + ", " + moreColumns + from + " LIMIT " + SAMPLED_ROWS)) {
                if (!isRight.test(Long.parseLong(String.valueOf(found.get(0)).substring(4)), found)) {
                    throw new IllegalStateException(found.get(0) + " is wrong in " + files.get(i));
                }
            }
        });
    }

    private static float[] floats(@Nullable Object list) {
        Object[] boxed = (Object[]) requireNonNull(list);
        float[] values = new float[boxed.length];
        IntStream.range(0, boxed.length).forEach(i -> values[i] = (Float) boxed[i]);
        return values;
    }
}
