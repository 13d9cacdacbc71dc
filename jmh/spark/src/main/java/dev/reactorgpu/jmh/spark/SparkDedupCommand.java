package dev.reactorgpu.jmh.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.embeddings.Deduplicating;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.KMeans;
import dev.reactorgpu.spark.GpuCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import picocli.CommandLine.Command;

/** Times k-means and the de-duplication, from Parquet to Parquet, in one process and on a cluster. */
@Command(name = "cluster-dedup", description = "Time the whole de-duplication in one process and on Spark.")
final class SparkDedupCommand extends SparkVectorCommand {
    public static void main(String[] arguments) {
        System.exit(execute(new SparkDedupCommand(), arguments));
    }

    @Override
    void compare(Path input, Path output) throws IOException {
        Deduplicating job = Deduplicating.generate(rows, width, keys, input);
        ParquetSink sink = ParquetSink.to(output);
        Function<WriteResult, String> check = result -> String.join(", ", job.check(job.written(output)));
        AtomicReference<Centroids> centroids = new AtomicReference<>();
        try (GpuContext gpu = openContext(job)) {
            time(
                    "one process",
                    output,
                    job.kMeans()
                            .fit(job.rows(), gpu)
                            .map(KMeans.Result::centroids)
                            .doOnNext(centroids::set)
                            .flatMap(fitted -> job.survivors(fitted).write(gpu, sink)),
                    check);
        }
        BitSet alone = job.written(output);
        try (JavaSparkContext spark = options.start(backend, memory);
                GpuContext driver =
                        GpuContext.builder().backend(BackendKind.CPU).build()) {
            GpuCluster cluster = cluster(spark);
            time(
                    options.master,
                    output,
                    cluster.fit(job.kMeans(), job.rows(), driver)
                            .flatMap(fit -> cluster.write(job.survivors(fit.centroids()), sink)),
                    check);
            Folders.delete(output);
            cluster.write(job.survivors(requireNonNull(centroids.get())), sink).block();
            if (!job.written(output).equals(alone)) {
                throw new IllegalStateException(
                        "With the same centroids, the cluster kept other rows than one process.");
            }
            System.out.println("With the same centroids, both keep the same rows.");
        }
    }
}
