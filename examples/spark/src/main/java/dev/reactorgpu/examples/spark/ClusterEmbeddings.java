package dev.reactorgpu.examples.spark;

import static dev.reactorgpu.ops.Expr.col;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import dev.reactorgpu.spark.GpuCluster;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import reactor.core.publisher.Flux;

/** Partitions embeddings by their nearest centroid on all of a cluster's GPUs, and prints the ten largest partitions. */
public final class ClusterEmbeddings {
    /** One row of the query's result. */
    record Size(int centroid, long documents) {}

    private ClusterEmbeddings() {}

    /** Takes the input with its column {@code embedding}, the file of centroids, and the output folder. */
    public static void main(String[] arguments) {
        if (arguments.length != 3) {
            throw new IllegalArgumentException("Usage: ClusterEmbeddings INPUT CENTROIDS OUTPUT");
        }
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Cluster embeddings"))) {
            run(spark.sc(), arguments[0], arguments[1], arguments[2]).forEach(System.out::println);
        }
    }

    static List<Size> run(SparkContext spark, String input, String centroidFile, String output) {
        try (GpuContext driver = GpuContext.builder().backend(BackendKind.CPU).build()) {
            Centroids centroids = requireNonNull(
                    Centroids.read(ParquetSource.of(centroidFile), driver).block());
            GpuCluster cluster = GpuCluster.of(spark);

            cluster.write(
                            ParquetSource.of(input),
                            Vectors.nearestCentroid("embedding", centroids),
                            ParquetSink.to(output).partitionBy("centroid"))
                    .block();

            Frame sizes = Frame.scan(ParquetSource.of(output))
                    .filter(col("centroid").isNotNull())
                    .groupBy("centroid")
                    .aggregate(Aggregate.count().as("documents"))
                    .top(10, col("documents").desc());
            Flux<Size> largest = cluster.toFlux(sizes, driver).as(GpuFlux.rows(Size.class));
            return requireNonNull(largest.collectList().block());
        }
    }
}
