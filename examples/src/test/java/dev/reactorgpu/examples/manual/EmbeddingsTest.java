package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.ops.vector.Queries;
import dev.reactorgpu.ops.vector.VectorSearch;
import dev.reactorgpu.test.GpuExtension;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The workflow that the manual quotes. */
@ExtendWith(GpuExtension.class)
class EmbeddingsTest {
    record Document(String id, List<Float> embedding) {}

    record Match(long rank, String id) {}

    @Test
    void nearDuplicatesAreRemovedAndTheRestIsSearched(GpuContext gpu, @TempDir Path folder) {
        Path input = folder.resolve("documents");
        Path output = folder.resolve("unique");
        ParquetSink.to(input)
                .write(tables(
                        gpu,
                        new Document("cat", List.of(1f, 0f)),
                        new Document("cat again", List.of(2f, 0f)),
                        new Document("kitten", List.of(1f, 0.3f)),
                        new Document("car", List.of(-1f, 1f))))
                .block();
        int clusters = 2;
        float[] query = {1, 0.1f};

        Frame documents = Frame.scan(ParquetSource.of(input));
        Centroids centroids = KMeans.of("embedding", clusters)
                .sampleRows(500_000)
                .fit(documents, gpu)
                .block()
                .centroids();

        Deduplication.of("embedding", "id", centroids)
                .survivors(documents, 0.01)
                .toFlux(gpu)
                .as(ParquetSink.to(output)::write)
                .block();

        Frame matches =
                VectorSearch.of("embedding", "id", Queries.of(query), 10).nearest(Frame.scan(ParquetSource.of(output)));

        assertRowsInAnyOrder(
                matches.select("rank", "id").toFlux(gpu),
                new Match(1, "cat again"),
                new Match(2, "kitten"),
                new Match(3, "car"));
    }
}
