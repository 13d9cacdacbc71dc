package dev.reactorgpu.cli;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.KMeans;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "kmeans", description = "Fit centroids to vectors, and write them as a folder for --centroids.")
final class KMeansCommand extends BaseCommand {
    @Mixin
    JobOptions options = new JobOptions();

    @Mixin
    VectorOption vector = new VectorOption();

    @Option(names = "--clusters", required = true, paramLabel = "K", description = "The number of centroids.")
    int clusters;

    @Option(
            names = "--seed",
            paramLabel = "S",
            description = "Chooses the sample and the first centroids (default: 0).")
    @Nullable
    Long seed;

    @Option(names = "--iterations", paramLabel = "N", description = "The most rounds (default: 20).")
    @Nullable
    Integer iterations;

    @Option(names = "--sample-rows", paramLabel = "N", description = "Fit to a sample of this size (default: all).")
    @Nullable
    Long sampleRows;

    @Override
    void checkOptions() {
        require(clusters > 0, "--clusters must be positive, but is " + clusters + ".");
        require(iterations == null || iterations > 0, "--iterations must be positive, but is " + iterations + ".");
        require(
                sampleRows == null || sampleRows >= clusters,
                "--sample-rows must be at least --clusters, but is " + sampleRows + ".");
        require(
                options.output.mode != WriteMode.APPEND,
                "Centroids cannot be appended, since a row's number is its id.");
    }

    @Override
    void run(GpuContext gpu, CommandLine command) {
        KMeans kMeans = KMeans.of(vector.column, clusters);
        kMeans = seed == null ? kMeans : kMeans.seed(seed);
        kMeans = iterations == null ? kMeans : kMeans.iterations(iterations);
        kMeans = sampleRows == null ? kMeans : kMeans.sampleRows(sampleRows);
        ParquetSink sink = (ParquetSink) options.output.folder(options.target, DataFormat.PARQUET, options);
        try (Job job = new Job(command, gpu)) {
            Output trial = sink::write;
            trial.requireWritable();
            Centroids centroids = job.fit(kMeans, options.source());
            job.summarize(job.await(options.source(), bar -> "Writing", centroids.write(sink, gpu)));
        }
    }
}
