package dev.reactorgpu.jmh.sharing;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Clusters random embeddings into a partitioned dataset. The input is many links to one file, which is quick to make.
 *
 * @param run runs the job at each subscription, and fails if a row is missing
 */
record BatchJob(Mono<WriteResult> run, long inputBytes) {
    static final int WIDTH = 384;

    static BatchJob prepare(GpuContext gpu, Path folder, int files, int rowsInFile, int keys) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        Path one = Path.of(Objects.requireNonNull(ParquetSink.to(folder.resolve("one"))
                        .maxFileSize(Long.MAX_VALUE)
                        .write(Flux.just(embeddings(gpu, rowsInFile, random)))
                        .block())
                .files()
                .get(0)
                .path());
        Path input = Files.createDirectories(folder.resolve("in"));
        for (int i = 0; i < files; i++) {
            Files.createLink(input.resolve(i + ".parquet"), one);
        }
        Centroids centroids =
                Centroids.of(Stream.generate(() -> vector(random)).limit(keys).toArray(float[][]::new));
        Mono<WriteResult> run = ParquetSource.of(input)
                .read(gpu)
                .transform(Vectors.nearestCentroid("embedding", centroids))
                .as(ParquetSink.to(folder.resolve("out"))
                        .partitionBy(Vectors.CENTROID)
                        .mode(WriteMode.OVERWRITE)::write)
                .doOnNext(result -> {
                    if (result.rowCount() != (long) files * rowsInFile) {
                        throw new IllegalStateException("The batch job's result is wrong: " + result);
                    }
                });
        return new BatchJob(run, files * Files.size(one));
    }

    private static float[] vector(SplittableRandom random) {
        float[] vector = new float[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            vector[i] = random.nextFloat() - 0.5f;
        }
        return vector;
    }

    private static GpuTable embeddings(GpuContext gpu, int rows, SplittableRandom random) {
        try (BufferAllocator allocator = new RootAllocator();
                ListVector lists = ListVector.empty("embedding", allocator)) {
            UnionListWriter writer = lists.getWriter();
            for (int row = 0; row < rows; row++) {
                writer.startList();
                for (float value : vector(random)) {
                    writer.writeFloat4(value);
                }
                writer.endList();
            }
            lists.setValueCount(rows);
            return gpu.fromArrow(VectorSchemaRoot.of(lists));
        }
    }
}
