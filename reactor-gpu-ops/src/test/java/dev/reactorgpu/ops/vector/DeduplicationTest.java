package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.ops.Expr.col;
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
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Fixture;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeduplicationTest {
    private static final Centroids AXES = Centroids.of(new float[] {1, 0}, new float[] {-1, 0});

    /** Rows that are near three centroids, most of them near the first, with exact copies and near ones. */
    private record Data(Centroids centroids, List<float[]> vectors) {
        static Data of(int rows, int width) {
            Random random = new Random(rows);
            float[][] centres = Embeddings.gaussian(random, 3, width);
            float[][] vectors = Embeddings.around(
                    random, new float[][] {centres[0], centres[0], centres[0], centres[1], centres[2]}, rows, 0.8);
            for (int row = 0; row < rows; row += 7) {
                float[][] original = {vectors[random.nextInt(rows)]};
                vectors[row] = Embeddings.around(random, original, 1, row % 2 * 0.03)[0];
            }
            return new Data(Centroids.of(centres), List.of(vectors));
        }

        Frame frame(Fixture fixture, int rowsInTable) {
            return Embeddings.frame(fixture, vectors.toArray(float[][]::new), rowsInTable);
        }

        Comparator<Integer> easy() {
            List<double[]> centres = Embeddings.valuesOf(centroids);
            double[] distances = vectors.stream()
                    .map(Embeddings::unit)
                    .mapToDouble(unit -> 1
                            - Embeddings.dot(
                                    unit, Embeddings.unit(centroids.vector(Embeddings.nearest(unit, centres)))))
                    .toArray();
            return Comparator.<Integer>comparingDouble(id -> distances[id]).thenComparing(id -> id);
        }

        /** The rule in double precision. */
        List<List<Object>> scores(Comparator<Integer> rank) {
            List<double[]> centres = Embeddings.valuesOf(centroids);
            List<double[]> units = vectors.stream().map(Embeddings::unit).toList();
            Map<Integer, List<Integer>> earlier = new HashMap<>();
            Map<Integer, List<Object>> scores = new TreeMap<>();
            for (int id : IntStream.range(0, units.size()).boxed().sorted(rank).toList()) {
                List<Integer> cluster =
                        earlier.computeIfAbsent(Embeddings.nearest(units.get(id), centres), key -> new ArrayList<>());
                int match = id;
                double best = 0;
                for (int other : cluster) {
                    double cosine = Embeddings.dot(units.get(id), units.get(other));
                    match = cosine > best ? other : match;
                    best = Math.max(best, cosine);
                }
                cluster.add(id);
                scores.put(id, row((long) id, (long) match, best));
            }
            return List.copyOf(scores.values());
        }
    }

    private static void check(Fixture fixture, Frame scores, List<List<Object>> expected) {
        List<List<Object>> actual = fixture.rows(scores.sort(col("id").asc()));
        assertThat(actual).hasSameSizeAs(expected);
        for (int id = 0; id < expected.size(); id++) {
            assertThat(actual.get(id).subList(0, 2)).isEqualTo(expected.get(id).subList(0, 2));
            assertThat((double) (Float) actual.get(id).get(2))
                    .isCloseTo((Double) expected.get(id).get(2), within(2e-6));
        }
    }

    @OnBothBackends
    void scoresFollowTheRuleForEachRanking(BackendKind kind) {
        Data data = Data.of(900, 40);
        Deduplication hard = Deduplication.of("v", "id", data.centroids);
        try (Fixture fixture = Fixture.open(kind)) {
            Frame rows = data.frame(fixture, 400);
            check(fixture, hard.scores(rows), data.scores(data.easy().reversed()));
            check(fixture, hard.keep(Deduplication.Keep.EASY).scores(rows), data.scores(data.easy()));
            check(
                    fixture,
                    hard.rankBy(col("id").mod(5).desc()).scores(rows),
                    data.scores(
                            Comparator.<Integer>comparingInt(id -> -(id % 5)).thenComparing(id -> id)));
        }
    }

    @OnBothBackends
    void aClusterLargerThanTheDeviceStreams(BackendKind kind) {
        Data data = Data.of(700, 100);
        try (Fixture fixture = Embeddings.spilling(kind)) {
            check(
                    fixture,
                    Deduplication.of("v", "id", data.centroids).scores(data.frame(fixture, 20)),
                    data.scores(data.easy().reversed()));
            assertThat(fixture.strategy("Match")).contains("streamed a large cluster");
            assertThat(fixture.rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    @OnBothBackends
    @Tag("long")
    void aBucketOfSeveralClustersIsSplitAgain(BackendKind kind) {
        Random random = new Random(1);
        float[][] centres = Embeddings.gaussian(random, 60, 100);
        Data data = new Data(Centroids.of(centres), List.of(Embeddings.around(random, centres, 1200, 0.5)));
        try (Fixture fixture = Embeddings.spilling(kind)) {
            check(
                    fixture,
                    Deduplication.of("v", "id", data.centroids).scores(data.frame(fixture, 20)),
                    data.scores(data.easy().reversed()));
            assertThat(fixture.strategy("Match")).contains("split partitions again");
        }
    }

    @Test
    void vectorsThatOutgrowTheBudgetAreReadAgainAndNotKeptForTheJoin(@TempDir Path folder) {
        Data data = Data.of(300, 400);
        try (Fixture fixture = Fixture.tiny(BackendKind.CPU, 1 << 20, backend -> backend)) {
            ParquetSink.to(folder)
                    .write(data.frame(fixture, 30).toFlux(fixture.rig.gpu))
                    .block();
            fixture.rows(
                    Deduplication.of("v", "id", data.centroids).survivors(Frame.scan(ParquetSource.of(folder)), 0.1));
            assertThat(fixture.rig.gpu.stats().rowsRead()).isEqualTo(600);
        }
    }

    @OnBothBackends
    void aDroppedRowStillDropsOthersAndRowsWithoutADirectionStay(BackendKind kind) {
        Schema schema = schema(field("name", STRING), listOf("v", FLOAT64), field("n", INT64));
        List<List<Object>> rows = List.of(
                row("a", row(10.0, 0.0), 1L),
                row("b", row(10.0, 1.0), 2L),
                row("c", row(10.0, 2.0), 3L),
                row("other cluster", row(-1.0, 0.0), 4L),
                row("copy", row(-3.0, 0.0), 5L),
                row("zero", row(0.0, 0.0), 6L),
                row("zero too", row(0.0, 0.0), 7L),
                row("null", null, 8L));
        Deduplication easy = Deduplication.of("v", "name", AXES).keep(Deduplication.Keep.EASY);
        try (Fixture fixture = Fixture.open(kind)) {
            Frame frame = fixture.frame(schema, rows);
            assertThat(fixture.rows(easy.survivors(frame, 0.01)))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.of(0, 4, 5, 6, 7).mapToObj(rows::get).toList());
            assertThat(fixture.rows(easy.survivors(frame, 0))).hasSize(7).doesNotContain(rows.get(3));
            assertThat(fixture.rows(easy.scores(frame)))
                    .contains(row("a", "a", 0f), row("other cluster", "copy", 1f), row("zero too", "zero too", null));
            assertThat(easy.scores(frame).schema().block().getFields())
                    .extracting(Field::getName)
                    .containsExactly("id", "max_id", "cosine_sim_score");
            assertThat(fixture.rows(easy.survivors(fixture.frame(schema, List.of()), 0.1)))
                    .isEmpty();
        }
    }

    @OnBothBackends
    void badIdsAndWidthsAreNamed(BackendKind kind) {
        Deduplication rule = Deduplication.of("v", "id", AXES);
        try (Fixture fixture = Fixture.open(kind)) {
            Function<List<Object>, List<List<Object>>> with = second -> fixture.rows(rule.survivors(
                    fixture.frame(Embeddings.SCHEMA, List.of(row(7L, row(1f, 0f)), second)), 0.1));
            assertThatThrownBy(() -> with.apply(row(7L, row(-1f, 0f))))
                    .hasMessageContaining("\"id\" has the id 7 more than once");
            Frame binaryIds = fixture.frame(Embeddings.SCHEMA, List.of(row(1L, row(1f, 0f)), row(2L, row(0f, 1f))))
                    .with(Expr.lit(new byte[] {1, -1}).as("id"));
            assertThatThrownBy(() -> fixture.rows(rule.survivors(binaryIds, 0.1)))
                    .hasMessageContaining("the id 01ff more than once");
            assertThatThrownBy(() -> with.apply(row(null, row(-1f, 0f)))).hasMessageContaining("\"id\" has a null id");
            assertThatThrownBy(() -> with.apply(row(8L, row(1f))))
                    .hasMessageContaining("\"v\" has a vector of 1 elements");
            assertThatThrownBy(() -> rule.survivors(fixture.frame(Embeddings.SCHEMA, List.of()), 1.5))
                    .hasMessageContaining("eps");
        }
    }
}
