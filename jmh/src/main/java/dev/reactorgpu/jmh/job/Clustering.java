package dev.reactorgpu.jmh.job;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.nio.file.Path;

/** The clustering job on generated vectors, for benchmarks that run it somewhere else than in one context. */
public final class Clustering {
    private final VectorWorkload workload;
    private final Path input;
    private final Centroids centroids;

    /** Generates the input, with as many keys as there are centroids. */
    public Clustering(long rows, int width, int centroidCount, Path input) {
        this.input = input;
        workload = new VectorWorkload(rows, width, centroidCount, false, 0, 0, false);
        workload.generate(input);
        centroids = Centroids.of(workload.centroids());
    }

    public ParquetSource source() {
        return ParquetSource.of(input);
    }

    public TableOperator operator() {
        return Vectors.nearestCentroid(VectorWorkload.VECTOR, centroids);
    }

    public ParquetSink sink(Path output) {
        return ParquetSink.to(output).partitionBy(Vectors.CENTROID);
    }

    /** Throws unless each row is there once, and a sample has the centroids that a search in double precision finds. */
    public void check(Path output) {
        workload.checkClustered(input, output);
    }

    @Override
    public String toString() {
        return workload.describe();
    }
}
