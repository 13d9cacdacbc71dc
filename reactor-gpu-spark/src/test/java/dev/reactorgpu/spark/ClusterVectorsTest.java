package dev.reactorgpu.spark;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.ops.vector.Queries;
import dev.reactorgpu.ops.vector.VectorSearch;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterVectorsTest {
    @OnBothBackends
    void deduplicationAndSearchGiveWhatOneProcessDoes(BackendKind kind, @TempDir Path folder) {
        Random random = new Random(1);
        List<List<Object>> rows = LongStream.range(0, 400)
                .mapToObj(id -> row(id, random.doubles(3, -1, 1).boxed().toList()))
                .toList();
        float[][] axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        try (LocalSpark local = new LocalSpark(kind, "task-size=4k")) {
            ParquetSink.to(folder)
                    .maxFileRows(100)
                    .write(local.rig.tables(schema(field("id", INT64), listOf("v", FLOAT64)), rows, 100))
                    .block();
            Frame frame = Frame.scan(ParquetSource.of(folder));
            Frame survivors = Deduplication.of("v", "id", Centroids.of(axes)).survivors(frame, 0.01);
            Frame matches = VectorSearch.of("v", "id", Queries.of(axes), 5)
                    .nearest(frame)
                    .drop("score");

            assertThat(local.rows(survivors))
                    .hasSizeBetween(50, 350)
                    .containsExactlyInAnyOrderElementsOf(local.rig.rows(survivors.toFlux(local.rig.gpu)));
            assertThat(local.rows(matches)).hasSize(15).isEqualTo(local.rig.rows(matches.toFlux(local.rig.gpu)));
            assertThat(local.takeStages()).anyMatch(stage -> stage.tasks() > 1);
        }
    }

    private static Frame aroundAxes(LocalSpark local, Path folder, int count) {
        Random random = new Random(2);
        // The clusters follow each other, so no task has them all.
        List<List<Object>> rows = IntStream.range(0, count)
                .mapToObj(i -> row(
                        i % 100 == 0
                                ? null
                                : IntStream.range(0, 40)
                                        .mapToObj(axis -> (axis == 4 * i / count ? 1 : 0) + random.nextGaussian() / 50)
                                        .toList()))
                .toList();
        ParquetSink.to(folder)
                .maxFileRows(count / 6)
                .write(local.rig.tables(schema(listOf("v", FLOAT64)), rows, 500))
                .block();
        return Frame.scan(ParquetSource.of(folder));
    }

    @OnBothBackends
    void kMeansFindsTheCentroidsOfOneProcessAndMovesFewVectors(BackendKind kind, @TempDir Path folder) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=64m")) {
            Frame frame = aroundAxes(local, folder, 60_000);
            KMeans kMeans = KMeans.of("v", 4).iterations(3).tolerance(0);
            KMeans.Result alone = kMeans.fit(frame, local.rig.gpu).block();
            KMeans.Result spread =
                    local.cluster.fit(kMeans, frame, local.rig.gpu).block();
            assertThat(spread.rowCount()).isEqualTo(59_400);
            assertThat(spread.inertia()).hasSize(3);
            assertThat(spread.inertia().get(2))
                    .isCloseTo(alone.inertia().get(2), org.assertj.core.data.Percentage.withPercentage(0.01));
            List<StageProfile> stages = local.takeStages();
            assertThat(stages.subList(stages.size() - 3, stages.size()))
                    .allMatch(round -> round.tasks() == 3 && round.rowCount() == 3 * 4 * (64 + 1));
            assertThat(stages.stream().filter(stage -> stage.shuffledBytes() > 10_000))
                    .singleElement()
                    .satisfies(sample -> assertThat(sample.rowCount()).isBetween(15_000L, 18_000L));
            assertThat(local.cluster
                            .fit(kMeans.sampleRows(5_000), frame, local.rig.gpu)
                            .block()
                            .rowCount())
                    .isBetween(4_500L, 5_500L);
        }
    }

    @Test
    void kMeansNamesTheColumnOfBadVectors(@TempDir Path folder) {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=4k")) {
            List<List<Object>> rows = IntStream.range(0, 30)
                    .mapToObj(i -> row(Collections.nCopies(i < 20 ? 2 : 3, 1.0)))
                    .toList();
            ParquetSink.to(folder)
                    .maxFileRows(10)
                    .write(local.rig.tables(schema(listOf("v", FLOAT64)), rows, 10))
                    .block();
            Frame frame = Frame.scan(ParquetSource.of(folder));
            assertThatThrownBy(() -> local.cluster
                            .fit(KMeans.of("v", 2), frame, local.rig.gpu)
                            .block())
                    .hasMessageContainingAll("\"v\"", "2", "3");
            assertThatThrownBy(() -> local.cluster
                            .fit(KMeans.of("v", 6), frame.limit(5), local.rig.gpu)
                            .block())
                    .hasMessageContaining("column \"v\" has only 5 vectors");
            assertThatThrownBy(() -> local.cluster
                            .fit(KMeans.of("w", 2), frame, local.rig.gpu)
                            .block())
                    .hasMessageContaining("\"w\"");
        }
    }
}
