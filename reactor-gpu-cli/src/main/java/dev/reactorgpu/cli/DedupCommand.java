package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Command(name = "dedup", description = "Copy a dataset without the rows whose vectors are near duplicates of others.")
final class DedupCommand extends BaseCommand {
    @Mixin
    JobOptions options = new JobOptions();

    @Mixin
    VectorOption vector = new VectorOption();

    @Mixin
    IdOption id = new IdOption();

    @Option(
            names = "--eps",
            required = true,
            paramLabel = "E",
            description = "A row goes if its cosine with an earlier one in its cluster is at least 1 - E.")
    double eps;

    @Option(names = "--clusters", paramLabel = "K", description = "Fit this many centroids to a sample.")
    @Nullable
    Integer clusters;

    @Option(names = "--centroids", paramLabel = "FILE", description = "Or use these, such as kmeans writes.")
    @Nullable
    String centroidFile;

    @Option(
            names = "--keep",
            paramLabel = "hard|easy",
            description = "Of duplicates, keep the farthest from the centroid (hard, the default) or the nearest.")
    Deduplication.Keep keep = Deduplication.Keep.HARD;

    @Option(
            names = "--scores",
            paramLabel = "FOLDER",
            description = "Also write each row's id, max_id and cosine_sim_score.")
    @Nullable
    String scoreFolder;

    @Mixin
    PartitionOption partitions = new PartitionOption();

    record Count(long rows) {}

    @Override
    void checkOptions() {
        require(eps >= 0 && eps <= 1, "--eps must be from 0 to 1, but is " + eps + ".");
        require((clusters == null) != (centroidFile == null), "Give either --clusters or --centroids.");
        require(clusters == null || clusters > 0, "--clusters must be positive, but is " + clusters + ".");
        if (scoreFolder != null) {
            require(
                    !contains(scoreFolder, options.target) && !contains(options.target, scoreFolder),
                    "--scores and OUT must be separate folders, with neither inside the other.");
            require(!contains(scoreFolder, options.location), "--scores must not be IN, or a folder above it.");
        }
    }

    private static boolean contains(String folder, String location) {
        return asPath(location).startsWith(asPath(folder));
    }

    /** The addresses on S3 nest as paths do. */
    private static Path asPath(String location) {
        return Path.of(location.replaceFirst("^file:", "")).toAbsolutePath().normalize();
    }

    @Override
    void run(GpuContext gpu, CommandLine command) {
        Input source = options.source();
        Frame rows = source.frame();
        Output sink = options.sink(partitions.keys);
        Output scoreSink = scoreFolder == null ? null : options.sinkTo(scoreFolder)::write;
        try (Job job = new Job(command, gpu)) {
            // What can be refused at once should not wait for the fit.
            Stream.concat(Stream.of(sink), Stream.ofNullable(scoreSink)).forEach(Output::requireWritable);
            // A table's partitions need not be plain columns.
            List<String> keys = CatalogOptions.namesTable(options.target) ? List.of() : partitions.keys;
            rows.select(Stream.concat(Stream.of(vector.column, id.column), keys.stream())
                            .distinct()
                            .toArray(String[]::new))
                    .schema()
                    .block();

            Deduplication deduplication = Deduplication.of(vector.column, id.column, centroids(job, gpu))
                    .keep(keep);
            long count = job.await(source, bar -> "Counting", count(rows, gpu)).rows();
            WriteResult result = job.await(
                    source,
                    2,
                    bar -> "De-duplicating " + bar,
                    scoreSink == null
                            ? sink.write(deduplication.survivors(rows, eps).toFlux(gpu))
                            : writeWithScores(deduplication, rows, sink, scoreSink, gpu));
            job.print("Removed %,d of %,d rows as near duplicates.", count - result.rowCount(), count);
            job.summarize(result);
        }
    }

    private Centroids centroids(Job job, GpuContext gpu) {
        if (centroidFile == null) {
            return job.fit(SampledFit.of(vector.column, requireNonNull(clusters)), options.source());
        }
        return requireNonNull(Centroids.read(ParquetSource.of(centroidFile).s3(options.s3()), gpu)
                .block());
    }

    private static Mono<Count> count(Frame rows, GpuContext gpu) {
        return rows.aggregate(Aggregate.count().as("rows"))
                .toFlux(gpu)
                .as(GpuFlux.rows(Count.class))
                .single();
    }

    /** Computes the scores once, and holds them as tables that can spill. */
    private Mono<WriteResult> writeWithScores(
            Deduplication deduplication, Frame rows, Output sink, Output scoreSink, GpuContext gpu) {
        return Mono.using(
                () -> new ArrayList<GpuTable>(),
                held -> {
                    Flux<GpuTable> scores = Flux.fromIterable(held).map(GpuTable::share);
                    Frame survivors = deduplication.survivors(rows, Frame.from(scores), eps);
                    return deduplication
                            .scores(rows)
                            .toFlux(gpu)
                            .as(GpuFlux.use(tables -> tables.map(table -> held.add(table.share()))))
                            .then(writeAround(scoreSink, scores, sink.write(survivors.toFlux(gpu))));
                },
                held -> held.forEach(GpuTable::close));
    }

    /** Runs the survivors' write inside the scores' one, so that a failure before the first commit abandons both. */
    private Mono<WriteResult> writeAround(Output scoreSink, Flux<GpuTable> scores, Mono<WriteResult> survivors) {
        AtomicReference<WriteResult> committed = new AtomicReference<>();
        Mono<GpuTable> inner = survivors.doOnNext(committed::set).then(Mono.empty());
        return scoreSink
                .write(Flux.concat(List.of(scores, inner)))
                .onErrorMap(
                        error -> committed.get() != null,
                        error -> new GpuException(
                                options.target + " was written, but the scores were not. " + error.getMessage(), error))
                .map(written -> requireNonNull(committed.get()));
    }
}
