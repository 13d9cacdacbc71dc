package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.testing.Fields.FLOAT16;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.ObjectInputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VectorsTest {
    private static final Centroids AXES = Centroids.of(new float[] {1, 0}, new float[] {0, 2}, new float[] {1, 0});

    private static List<List<Object>> assign(Rig rig, ArrowType element, Centroids centroids, List<List<Object>> rows) {
        Schema schema = schema(listOf("v", element), field("n", INT64));
        return rig.rows(rig.tables(schema, rows, 300).transform(Vectors.nearestCentroid("v", centroids)));
    }

    @OnBothBackends
    void centroidsThatTheFirstReleaseSerializedStillAssign(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind);
                ObjectInputStream in =
                        new ObjectInputStream(getClass().getResourceAsStream("/stored/centroids-v1.ser"))) {
            Centroids stored = (Centroids) in.readObject();

            assertThat(IntStream.range(0, stored.count()).mapToObj(stored::vector))
                    .containsExactly(new float[] {1, 0}, new float[] {0, 2}, new float[] {-0.5f, 0.25f});
            assertThat(assign(rig, FLOAT32, stored, List.of(row(List.of(-3f, 0f), 0L), row(List.of(3f, 0f), 1L))))
                    .extracting(result -> ((Number) result.get(2)).intValue())
                    .containsExactly(2, 0);
        }
    }

    @OnBothBackends
    void theChoiceAndTheDistancesAgreeWithDoublePrecision(BackendKind kind) {
        Random random = new Random(1);
        try (Rig rig = Rig.open(kind)) {
            for (int[] size : new int[][] {{1, 1}, {3, 7}, {130, 37}, {300, 384}}) {
                float[][] centroids = new float[size[0]][size[1]];
                for (float[] centroid : centroids) {
                    IntStream.range(0, size[1])
                            .forEach(i -> centroid[i] = (float) (random.nextGaussian() / Math.sqrt(size[1])));
                }
                for (boolean half : new boolean[] {false, true}) {
                    Supplier<Object> number = () -> half
                            ? (Object) (long) Float16.toFloat16((float) random.nextGaussian())
                            : (Object) (float) random.nextGaussian();
                    List<List<Object>> rows = LongStream.range(0, 450)
                            .mapToObj(n ->
                                    row(Stream.generate(number).limit(size[1]).toList(), n))
                            .toList();
                    List<List<Object>> results = assign(rig, half ? FLOAT16 : FLOAT32, Centroids.of(centroids), rows);
                    assertThat(results).hasSameSizeAs(rows);
                    IntStream.range(0, rows.size())
                            .forEach(i -> check(rows.get(i), results.get(i), centroids, half ? 5e-4 : 1e-7));
                }
            }
        }
    }

    private static double[] numbers(Object list) {
        return ((List<?>) list)
                .stream()
                        .mapToDouble(value ->
                                value instanceof Long bits ? Float16.toFloat(bits.shortValue()) : (Float) value)
                        .toArray();
    }

    private static void check(List<Object> input, List<Object> output, float[][] centroids, double rounding) {
        double[] raw = numbers(input.get(0));
        double length = Math.sqrt(Arrays.stream(raw).map(x -> x * x).sum());
        double[] unit = Arrays.stream(raw).map(x -> x / length).toArray();
        assertThat(numbers(output.get(0))).containsExactly(unit, within(rounding));
        assertThat(output.get(1)).isEqualTo(input.get(1));
        ToDoubleFunction<float[]> distance = c -> Math.sqrt(IntStream.range(0, c.length)
                .mapToDouble(i -> Math.pow(unit[i] - c[i], 2))
                .sum());
        float[] chosen = centroids[((Long) output.get(2)).intValue()];
        assertThat(distance.applyAsDouble(chosen))
                .isCloseTo(Arrays.stream(centroids).mapToDouble(distance).min().orElseThrow(), within(1e-5));
        assertThat((double) (Float) output.get(3)).isCloseTo(distance.applyAsDouble(chosen), within(1e-5));
        double product = IntStream.range(0, unit.length)
                .mapToDouble(i -> unit[i] * chosen[i])
                .sum();
        double norm = Math.sqrt(IntStream.range(0, unit.length)
                .mapToDouble(i -> chosen[i] * chosen[i])
                .sum());
        assertThat((double) (Float) output.get(4)).isCloseTo(1 - product / norm, within(1e-5));
    }

    @OnBothBackends
    void vectorsWithoutADirectionGetNullsAndExtremeOnesStillNormalise(BackendKind kind) {
        List<Object> undirected =
                row(null, List.of(), row(0f, -0f), row(Float.NaN, 1f), row(Float.POSITIVE_INFINITY, 1f));
        try (Rig rig = Rig.open(kind)) {
            List<List<Object>> rows = Stream.concat(
                            undirected.stream(), Stream.of(row(Float.MIN_VALUE, 0f), row(0f, Float.MAX_VALUE)))
                    .map(vector -> row(vector, 0L))
                    .toList();
            List<List<Object>> results = assign(rig, FLOAT32, AXES, rows);
            assertThat(results.subList(0, 5))
                    .isEqualTo(undirected.stream()
                            .map(vector -> row(vector, 0L, null, null, null))
                            .toList());
            assertThat(results.get(5)).startsWith(row(1f, 0f), 0L, 0L);
            assertThat(results.get(6)).startsWith(row(0f, 1f), 0L, 1L);
            assertThat(assign(rig, FLOAT32, AXES, List.of())).isEmpty();
            assertThat(assign(
                            rig,
                            FLOAT64,
                            AXES,
                            List.of(row(row(Double.MIN_VALUE, 0.0), 0L), row(row(0.0, Double.MAX_VALUE), 0L))))
                    .extracting(result -> result.subList(2, 5))
                    .containsExactly(row(0L, 0f, 0f), row(1L, 1f, 0f));
        }
    }

    @OnBothBackends
    void badVectorsAndColumnsAreNamed(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThatThrownBy(() -> assign(rig, FLOAT32, AXES, List.of(row(row(1f, 2f, 3f), 0L))))
                    .hasMessageContainingAll("\"v\"", "3 elements", "have 2");
            assertThatThrownBy(() -> assign(rig, FLOAT32, AXES, List.of(row(row(1f, null), 0L))))
                    .hasMessageContainingAll("\"v\"", "null element");
            assertThatThrownBy(() -> assign(rig, INT64, AXES, List.of())).hasMessageContaining("\"v\" is list<int64>");
        }
    }

    @Test
    void centroidsAreReadFromAFileAndChecked(@TempDir Path folder) {
        Schema schema = schema(field("name", STRING), listOf("c", FLOAT64));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Function<List<Object>, Centroids> read = second -> {
                ParquetSink.to(folder)
                        .mode(WriteMode.OVERWRITE)
                        .write(rig.tables(schema, List.of(row("a", row(1.0, 0.0)), row("b", second)), 1))
                        .block();
                return Centroids.read(ParquetSource.of(folder), rig.gpu).block();
            };
            assertThat(assign(rig, FLOAT32, read.apply(row(0.0, 1.0)), List.of(row(row(0f, 5f), 0L))))
                    .containsExactly(row(row(0f, 1f), 0L, 1L, 0f, 0f));
            for (List<Object> bad : Arrays.asList(null, row(1.0), row(0.0, 0.0), row(1.0, null))) {
                assertThatThrownBy(() -> read.apply(bad)).hasMessageContaining("Row 1 of " + folder);
            }
        }
    }
}
