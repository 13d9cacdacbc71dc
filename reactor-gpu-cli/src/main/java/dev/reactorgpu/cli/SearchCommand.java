package dev.reactorgpu.cli;

import static dev.reactorgpu.ops.Expr.col;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Row;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Queries;
import dev.reactorgpu.ops.vector.VectorSearch;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

@Command(name = "search", description = "Find each query's nearest rows exactly, and write query, rank, id and score.")
final class SearchCommand extends BaseCommand {
    private static final int MOST_MATCHES = 1000;

    @Mixin
    JobOptions options = new JobOptions();

    @Mixin
    VectorOption vector = new VectorOption();

    @Mixin
    IdOption id = new IdOption();

    @Option(
            names = "--queries",
            required = true,
            paramLabel = "FILE",
            description = "Parquet with one list column. A row's number is its query's.")
    String queryFile = "";

    @Option(
            names = "--top",
            required = true,
            paramLabel = "K",
            description = "The matches for each query, at most " + MOST_MATCHES + ".")
    int top;

    @Option(names = "--metric", paramLabel = "cosine|dot|l2", description = "What is near (default: cosine).")
    VectorSearch.Metric metric = VectorSearch.Metric.COSINE;

    @Override
    void checkOptions() {
        require(top >= 1 && top <= MOST_MATCHES, "--top must be from 1 to " + MOST_MATCHES + ", but is " + top + ".");
    }

    @Override
    void run(GpuContext gpu, CommandLine command) {
        Input source = options.source();
        Frame rows = source.frame();
        Output sink = options.sink(List.of());
        try (Job job = new Job(command, gpu)) {
            sink.requireWritable();
            Queries queries =
                    requireNonNull(Queries.read(ParquetSource.of(queryFile).s3(options.s3()), gpu)
                            .block());
            Frame nearest = VectorSearch.of(vector.column, id.column, queries, top)
                    .metric(metric)
                    .nearest(rows);
            // A wrong column should not wait for the check of the ids.
            nearest.schema().block();
            job.await(source, bar -> "Checking the ids", badIds(rows, gpu)).forEach(this::refuse);
            WriteResult result = job.await(source, bar -> "Searching " + bar, sink.write(nearest.toFlux(gpu)));
            job.print("Found %,d matches for %,d queries.", result.rowCount(), queries.count());
            job.summarize(result);
        }
    }

    /** At most one id that is null or repeated, with its number of rows. */
    private Mono<List<Row>> badIds(Frame rows, GpuContext gpu) {
        return rows.groupBy(col(id.column).as("id"))
                .aggregate(Aggregate.count().as("rows"))
                .filter(col("rows").gt(1).or(col("id").isNull()))
                .limit(1)
                .toFlux(gpu)
                .as(GpuFlux.rows())
                .collectList();
    }

    private void refuse(Row bad) {
        Object value = bad.get("id");
        Object shown = value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
        throw new GpuException("The ids in column \"" + id.column + "\" must be unique and not null, but "
                + (shown == null ? "one is null." : shown + " is repeated in " + bad.get("rows") + " rows."));
    }
}
