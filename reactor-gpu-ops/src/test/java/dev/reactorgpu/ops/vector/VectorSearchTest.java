package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Fixture;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

class VectorSearchTest {
    private static double score(VectorSearch.Metric metric, float[] query, float[] vector) {
        return switch (metric) {
            case COSINE -> Embeddings.dot(Embeddings.unit(query), Embeddings.unit(vector));
            case DOT -> Embeddings.dot(Embeddings.widen(query), Embeddings.widen(vector));
            case L2 -> Math.sqrt(Embeddings.squaredDistance(Embeddings.widen(query), Embeddings.widen(vector)));
        };
    }

    /** Compares scores and not ids, because two that are nearly equal may swap. */
    private static void check(
            Fixture fixture, float[][] vectors, int rowsInTable, float[][] queries, int k, VectorSearch.Metric metric) {
        List<List<Object>> found = fixture.rows(VectorSearch.of("v", "id", Queries.of(queries), k)
                .metric(metric)
                .nearest(Embeddings.frame(fixture, vectors, rowsInTable)));
        int each = Math.min(k, vectors.length);
        assertThat(found).hasSize(queries.length * each);
        assertThat(found.stream().map(match -> row(match.get(0), match.get(2))).distinct())
                .hasSameSizeAs(found);
        for (int query = 0; query < queries.length; query++) {
            float[] wanted = queries[query];
            double[] scores = Stream.of(vectors)
                    .mapToDouble(vector -> score(metric, wanted, vector))
                    .toArray();
            double[] sorted = Arrays.stream(scores).sorted().toArray();
            for (int rank = 1; rank <= each; rank++) {
                List<Object> match = found.get(query * each + rank - 1);
                double best = sorted[metric == VectorSearch.Metric.L2 ? rank - 1 : sorted.length - rank];
                double slack = 2e-6 * Math.max(-sorted[0], sorted[sorted.length - 1]);
                assertThat(match).startsWith((long) query, (long) rank);
                assertThat(scores[((Long) match.get(2)).intValue()]).isCloseTo(best, within(slack));
                assertThat((double) (Float) match.get(3)).isCloseTo(best, within(slack));
            }
        }
    }

    @OnBothBackends
    void eachMetricAgreesWithDoublePrecision(BackendKind kind) {
        Random random = new Random(1);
        float[][] vectors = Embeddings.gaussian(random, 2500, 33);
        for (int row = 0; row < vectors.length; row += 3) {
            for (int i = 0; i < 33; i++) {
                vectors[row][i] *= row % 2 == 0 ? 1e5f : 1e-5f;
            }
        }
        try (Fixture fixture = Fixture.open(kind)) {
            for (VectorSearch.Metric metric : VectorSearch.Metric.values()) {
                check(fixture, vectors, 900, Embeddings.gaussian(random, 70, 33), 5, metric);
                check(fixture, vectors, 900, Embeddings.gaussian(random, 2, 33), 1000, metric);
            }
            check(
                    fixture,
                    Arrays.copyOf(vectors, 3),
                    2,
                    Embeddings.gaussian(random, 2, 33),
                    10,
                    VectorSearch.Metric.COSINE);
        }
    }

    @OnBothBackends
    void vectorsAndMatchesMayOutgrowTheDevice(BackendKind kind) {
        Random random = new Random(2);
        try (Fixture fixture = Embeddings.spilling(kind)) {
            check(
                    fixture,
                    Embeddings.gaussian(random, 400, 100),
                    15,
                    Embeddings.gaussian(random, 25, 100),
                    300,
                    VectorSearch.Metric.L2);
            assertThat(fixture.rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    @OnBothBackends
    void theEarlierRowWinsATieAndUnusableVectorsMatchNothing(BackendKind kind) {
        Schema schema = schema(listOf("v", FLOAT64), field("name", STRING));
        List<List<Object>> rows = List.of(
                row(null, "null"),
                row(row(Double.NaN, 1.0), "nan"),
                row(row(0.0, 0.0), "zero"),
                row(row(1e-300, 0.0), "z"),
                row(row(3.0, 0.0), "a"),
                row(row(-4.0, 0.0), "opposite"));
        VectorSearch search = VectorSearch.of("v", "name", Queries.of(new float[] {2, 0}), 9);
        try (Fixture fixture = Fixture.open(kind)) {
            Frame frame = Frame.from(fixture.rig.tables(schema, rows, 2));
            assertThat(fixture.rows(search.nearest(frame)))
                    .containsExactly(row(0L, 1L, "z", 1f), row(0L, 2L, "a", 1f), row(0L, 3L, "opposite", -1f));
            assertThat(fixture.rows(
                            search.metric(VectorSearch.Metric.L2).nearest(frame).select("name", "score")))
                    .containsExactly(row("a", 1f), row("zero", 2f), row("z", 2f), row("opposite", 6f));
            assertThat(fixture.rows(search.nearest(frame.limit(3)))).isEmpty();
        }
    }

    @OnBothBackends
    void badVectorsAndQueriesAreNamed(BackendKind kind) {
        VectorSearch search = VectorSearch.of("v", "id", Queries.of(new float[] {1, 0}, new float[] {0, 0}), 1);
        VectorSearch byDot = search.metric(VectorSearch.Metric.DOT);
        try (Fixture fixture = Fixture.open(kind)) {
            Function<float[], Frame> one = vector -> Embeddings.frame(fixture, new float[][] {vector}, 1);
            assertThatThrownBy(() -> fixture.rows(search.nearest(one.apply(new float[] {1, 1}))))
                    .hasMessageContaining("Row 1 of the queries is zero");
            assertThatThrownBy(() -> fixture.rows(byDot.nearest(one.apply(new float[] {1, 1, 1}))))
                    .hasMessageContaining("\"v\" has a vector of 3 elements, but the queries have 2");
            assertThatThrownBy(() -> fixture.rows(byDot.nearest(one.apply(new float[] {1e30f, 1}))))
                    .hasMessageContaining("\"v\" has a vector that is longer than");
            assertThatThrownBy(() -> VectorSearch.of("v", "id", Queries.of(new float[] {1}), 1001))
                    .hasMessageContaining("1001");
        }
    }
}
