package dev.reactorgpu.jmh.spark;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Clustering;
import dev.reactorgpu.spark.GpuCluster;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times the clustering job in one process and on a cluster, and checks each output. */
@Command(name = "cluster-job", description = "Time the clustering job in one process and on Spark.")
final class SparkJobCommand extends SparkVectorCommand {
    @Option(names = "--shuffle", description = "Also time the job with a shuffle by centroid.")
    boolean shuffle;

    public static void main(String[] arguments) {
        System.exit(execute(new SparkJobCommand(), arguments));
    }

    @Override
    void compare(Path input, Path output) {
        Clustering job = new Clustering(rows, width, keys, input);
        Function<WriteResult, String> check = result -> {
            job.check(output);
            return result.files().size() + " files, right";
        };
        try (GpuContext gpu = openContext(job)) {
            time(
                    "one process",
                    output,
                    job.source().read(gpu).transform(job.operator()).as(job.sink(output)::write),
                    check);
        }
        try (JavaSparkContext spark = options.start(backend, memory)) {
            GpuCluster cluster = cluster(spark);
            time(options.master, output, cluster.write(job.source(), job.operator(), job.sink(output)), check);
            if (shuffle) {
                time(
                        options.master + " with a shuffle",
                        output,
                        cluster.shuffleWrites().write(job.source(), job.operator(), job.sink(output)),
                        check);
            }
        }
    }
}
