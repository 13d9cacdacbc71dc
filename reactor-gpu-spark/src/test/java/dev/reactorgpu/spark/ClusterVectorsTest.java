package dev.reactorgpu.spark;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import dev.reactorgpu.ops.vector.Queries;
import dev.reactorgpu.ops.vector.VectorSearch;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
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
}
