package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "cluster", description = "Scale vectors to unit length, and partition them by their nearest centroid.")
final class ClusterCommand extends BaseCommand {
    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    VectorOption vector = new VectorOption();

    @Option(
            names = "--centroids",
            required = true,
            paramLabel = "FILE",
            description = "Parquet with one list column. A row's number is its centroid's id.")
    String centroidFile = "";

    @Override
    void run(GpuContext gpu, CommandLine command) {
        Centroids centroids = requireNonNull(
                Centroids.read(ParquetSource.of(centroidFile).s3(job.s3()), gpu).block());
        Job.run(
                command,
                gpu,
                job.source(),
                Vectors.nearestCentroid(vector.column, centroids),
                job.sink(List.of(Vectors.CENTROID)));
    }
}
