package dev.reactorgpu.ops.vector;

import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Fixture;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

class KMeansTest {
    private static final float[][] CENTRES = Embeddings.gaussian(new Random(1), 40, 20);
    private static final float[][] CLUSTERED = Embeddings.around(new Random(2), CENTRES, 2000, 0.1);

    private static KMeans.Result fit(Fixture fixture, KMeans kMeans, float[][] vectors, int rowsInTable) {
        return kMeans.fit(fixture.rig.tables(Embeddings.SCHEMA, Embeddings.rows(vectors), rowsInTable))
                .block();
    }

    /** The mean of the unit vectors that are nearest to each centroid. */
    private static List<double[]> means(float[][] vectors, List<double[]> centroids) {
        Map<Integer, List<double[]>> clusters = Stream.of(vectors)
                .map(Embeddings::unit)
                .collect(Collectors.groupingBy(
                        vector -> Embeddings.nearest(vector, centroids), TreeMap::new, Collectors.toList()));
        return clusters.values().stream()
                .map(members -> IntStream.range(0, vectors[0].length)
                        .mapToDouble(i -> members.stream()
                                .mapToDouble(member -> member[i])
                                .average()
                                .orElseThrow())
                        .toArray())
                .toList();
    }

    private static double inertia(float[][] vectors, List<double[]> centroids) {
        return Stream.of(vectors)
                .map(Embeddings::unit)
                .mapToDouble(vector ->
                        Embeddings.squaredDistance(vector, centroids.get(Embeddings.nearest(vector, centroids))))
                .sum();
    }

    @OnBothBackends
    void itFindsThePlantedClustersAndReportsEachRound(BackendKind kind) {
        double planted = inertia(
                CLUSTERED,
                means(CLUSTERED, Stream.of(CENTRES).map(Embeddings::unit).toList()));
        try (Fixture fixture = Fixture.open(kind)) {
            List<KMeans.Round> rounds = new ArrayList<>();
            KMeans.Result result = fit(fixture, KMeans.of("v", 40).onRound(rounds::add), CLUSTERED, 700);

            assertThat(inertia(CLUSTERED, Embeddings.valuesOf(result.centroids())))
                    .isCloseTo(planted, within(planted / 1000));
            assertThat(result.inertia().get(result.inertia().size() - 1)).isCloseTo(planted, within(planted / 1000));
            assertThat(result.converged()).isTrue();
            assertThat(result.rowCount()).isEqualTo(2000);
            assertThat(rounds)
                    .hasSizeLessThan(20)
                    .extracting(KMeans.Round::inertia)
                    .isEqualTo(result.inertia());
            assertThat(rounds.get(1).number()).isEqualTo(2);
        }
    }

    @OnBothBackends
    void aRoundMovesEachCentroidToItsMeanAlsoWhenSpilling(BackendKind kind) {
        float[][] vectors = Embeddings.gaussian(new Random(3), 1500, 35);
        try (Fixture fixture = Embeddings.spilling(kind)) {
            KMeans kMeans = KMeans.of("v", 9).tolerance(0);
            KMeans.Result two = fit(fixture, kMeans.iterations(2), vectors, 50);
            KMeans.Result three = fit(fixture, kMeans.iterations(3), vectors, 50);

            List<double[]> expected = means(vectors, Embeddings.valuesOf(two.centroids()));
            for (int id = 0; id < 9; id++) {
                assertThat(Embeddings.widen(three.centroids().vector(id)))
                        .containsExactly(expected.get(id), within(1e-6));
            }
            assertThat(three.inertia()).hasSize(3).isSortedAccordingTo(Comparator.reverseOrder());
            assertThat(three.converged()).isFalse();
            assertThat(fixture.rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    @OnBothBackends
    void theSeedDecidesTheSampleAndTheCentroidsWhereverTablesEnd(BackendKind kind) {
        try (Fixture fixture = Fixture.open(kind)) {
            KMeans kMeans = KMeans.of("v", 10).sampleRows(300).iterations(2).seed(5);
            KMeans.Result result = fit(fixture, kMeans, CLUSTERED, 2000);

            assertThat(result.rowCount()).isEqualTo(300);
            assertThat(Embeddings.valuesOf(fit(fixture, kMeans, CLUSTERED, 170).centroids()))
                    .containsExactlyElementsOf(Embeddings.valuesOf(result.centroids()));
            assertThat(fit(fixture, kMeans.seed(6), CLUSTERED, 2000).inertia()).isNotEqualTo(result.inertia());
        }
    }

    @OnBothBackends
    void theSampleComesFromAllOfASortedInput(BackendKind kind) {
        float[][] sorted = IntStream.range(0, 4000)
                .mapToObj(row -> row < 3000 ? new float[] {1, 0} : new float[] {0, 1})
                .toArray(float[][]::new);
        try (Fixture fixture = Fixture.open(kind)) {
            assertThat(fit(fixture, KMeans.of("v", 1).sampleRows(400), sorted, 500)
                            .centroids()
                            .vector(0))
                    .containsExactly(new float[] {0.75f, 0.25f}, within(0.08f));
        }
    }

    @OnBothBackends
    void fewerDistinctVectorsThanClustersAndAMeanOfZeroStillGiveCentroids(BackendKind kind) {
        float[][] opposite = {{1, 0}, {-1, 0}, {2, 0}, {-1, 0}, {0, 0}, {}};
        try (Fixture fixture = Fixture.open(kind)) {
            KMeans.Result three = fit(fixture, KMeans.of("v", 3), opposite, 1);
            assertThat(three.rowCount()).isEqualTo(4);
            assertThat(three.inertia()).containsOnly(0.0);
            assertThat(Embeddings.valuesOf(three.centroids()))
                    .hasSize(3)
                    .contains(new double[] {1, 0}, new double[] {-1, 0});
            assertThat(Math.abs(fit(fixture, KMeans.of("v", 1), opposite, 9)
                            .centroids()
                            .vector(0)[0]))
                    .isEqualTo(1);
        }
    }

    @Test
    void anEmptyClusterTakesHalfOfAnother() {
        // The start's sample is small under this budget, and has only the common vector.
        float[][] vectors = IntStream.range(0, 3000)
                .mapToObj(row -> row == 1234 ? new float[] {0, 1} : new float[] {1, 0})
                .toArray(float[][]::new);
        try (Fixture fixture = Embeddings.spilling(BackendKind.CPU)) {
            KMeans.Result result = fit(fixture, KMeans.of("v", 2), vectors, 100);
            assertThat(result.inertia().get(0)).isGreaterThan(1);
            assertThat(Embeddings.valuesOf(result.centroids()))
                    .containsExactlyInAnyOrder(new double[] {1, 0}, new double[] {0, 1});
        }
    }

    @OnBothBackends
    void centroidsAreSavedAndReadInOrder(BackendKind kind, @TempDir Path folder) {
        try (Fixture fixture = Fixture.tiny(kind, 100_000, backend -> backend)) {
            Centroids centroids = Centroids.of(CENTRES);
            centroids.write(ParquetSink.to(folder), fixture.rig.gpu).block();
            assertThat(Embeddings.valuesOf(Centroids.read(ParquetSource.of(folder), fixture.rig.gpu)
                            .block()))
                    .containsExactlyElementsOf(Embeddings.valuesOf(centroids));
        }
    }

    @OnBothBackends
    void badInputIsNamedAndLeavesNothing(BackendKind kind) {
        try (Fixture fixture = Fixture.open(kind)) {
            assertThatThrownBy(() -> fit(fixture, KMeans.of("v", 2), new float[][] {{1, 2}, {0, 0}}, 1))
                    .hasMessageContainingAll("2 clusters", "\"v\" has only 1");
            assertThatThrownBy(() -> fit(fixture, KMeans.of("v", 1), new float[][] {}, 1))
                    .hasMessageContaining("only 0");
            assertThatThrownBy(() -> fit(fixture, KMeans.of("v", 1), new float[][] {{1, 2}, {1, 2, 3}}, 1))
                    .hasMessageContainingAll("\"v\" has a vector of", "2", "3");
            assertThatThrownBy(() -> fit(fixture, KMeans.of("id", 1), CENTRES, 9))
                    .hasMessageContaining("\"id\" is int64");
            assertThatThrownBy(() -> fit(fixture, KMeans.of("w", 1), CENTRES, 9))
                    .hasMessageContaining("\"w\"");
        }
    }

    @OnBothBackends
    void cancellingBetweenRoundsLeavesNothing(BackendKind kind) {
        try (Fixture fixture = Fixture.open(kind)) {
            Sinks.Empty<Void> stop = Sinks.empty();
            KMeans endless = KMeans.of("v", 5)
                    .tolerance(0)
                    .iterations(Integer.MAX_VALUE)
                    .onRound(round -> {
                        var unused = stop.tryEmitEmpty();
                    });
            assertThat(endless.fit(Embeddings.frame(fixture, CLUSTERED, 500), fixture.rig.gpu)
                            .takeUntilOther(stop.asMono())
                            .block())
                    .isNull();
            fixture.rig.assertNothingIsHeld();
        }
    }
}
