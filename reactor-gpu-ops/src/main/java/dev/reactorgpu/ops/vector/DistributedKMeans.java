package dev.reactorgpu.ops.vector;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.vector.ClusterMeans;
import dev.reactorgpu.ops.internal.vector.KMeansTasks;
import dev.reactorgpu.ops.internal.vector.Lloyd;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** k-means as plans over a cache of the unit vectors. Each round is one plan, in which every task adds up its own. For one subscription. */
final class DistributedKMeans {
    private static final String STEP = "k-means";
    private static final String VECTORS =
            KMeansTasks.MEASURED_VECTORS.symbols().get(0).label();
    private static final String WIDTH =
            KMeansTasks.MEASURED_VECTORS.symbols().get(1).label();

    private final Lloyd.Settings settings;
    private final Lloyd lloyd;
    private final BiFunction<Frame, String, FrameCache> caching;
    private final Function<Frame, Flux<GpuTable>> running;

    DistributedKMeans(
            Lloyd.Settings settings,
            BiFunction<Frame, String, FrameCache> caching,
            Function<Frame, Flux<GpuTable>> running) {
        this.settings = settings;
        lloyd = new Lloyd(settings);
        this.caching = caching;
        this.running = running;
    }

    Mono<Lloyd.Fitted> fit(Frame rows) {
        String column = settings.column();
        long seed = lloyd.nextSeed();
        String name = STEP + "(" + column + ")";
        return sampledShare(rows)
                .flatMap(share -> Mono.using(
                        () -> caching.apply(unitVectors(rows.select(column), name, share, seed), name),
                        cache -> fitCached(cache.frame()),
                        FrameCache::close));
    }

    private static Frame unitVectors(Frame lists, String name, double share, long seed) {
        return inEachTask(
                lists,
                name,
                () -> KMeansTasks.MEASURED_VECTORS,
                (context, own, columns) -> KMeansTasks.unitVectors(context, own, columns, share, seed));
    }

    private interface TaskWork extends QueryExecution.Consumption<Flux<PartitionedTable>>, Serializable {}

    /** Each process has scratch columns of its own, so a task looks them up. */
    private interface TaskOutput extends Supplier<RowType>, Serializable {}

    private static Frame inEachTask(Frame rows, String name, TaskOutput output, TaskWork work) {
        return rows.transform(
                tables -> QueryExecution.transform(tables, name, output.get(), work),
                output.get().schema());
    }

    /** A sample is drawn row by row, so it must aim at enough more than the clusters to have as many. */
    private Mono<Double> sampledShare(Frame rows) {
        double wanted =
                Math.max((double) settings.sampleRows(), settings.clusters() + 8 * Math.sqrt(settings.clusters()) + 32);
        return settings.sampleRows() == Long.MAX_VALUE
                ? Mono.just(1.0)
                : onlyRow(rows.aggregate(Aggregate.count().as("rows"))).map(count -> wanted / number(count, "rows"));
    }

    private Mono<Row> onlyRow(Frame totals) {
        return running.apply(totals).as(GpuFlux.rows()).single();
    }

    private static long number(Row row, String column) {
        return ((Number) requireNonNull(row.get(column))).longValue();
    }

    private Mono<Lloyd.Fitted> fitCached(Frame cached) {
        Frame vectors = cached.select(VECTORS);
        return onlyRow(cached.aggregate(
                        Aggregate.count().as("rows"),
                        Aggregate.min(WIDTH).as("least"),
                        Aggregate.max(WIDTH).as("most")))
                .flatMap(totals -> {
                    long rows = number(totals, "rows");
                    lloyd.requireRows(rows);
                    if (number(totals, "least") != number(totals, "most")) {
                        throw new GpuException("Column \"" + settings.column() + "\" has vectors of "
                                + totals.get("least") + " elements and others of " + totals.get("most") + ".");
                    }
                    return start(vectors, rows, (int) number(totals, "most"))
                            .flatMap(start -> lloyd.rounds(start, rows, last -> round(vectors, last.centroids())));
                });
    }

    /** The limit brings the sample to one task. */
    private Mono<HostMatrix> start(Frame vectors, long rows, int width) {
        int clusters = settings.clusters();
        double share = (double) Lloyd.startRows(clusters) / rows;
        long sampleSeed = lloyd.nextSeed();
        long seed = lloyd.nextSeed();
        Frame sample = inEachTask(
                vectors,
                STEP,
                () -> KMeansTasks.VECTORS,
                (context, own, columns) -> KMeansTasks.sample(context, own, share, sampleSeed));
        Frame chosen = inEachTask(
                sample.limit(rows),
                STEP,
                () -> KMeansTasks.VECTORS,
                (context, own, columns) -> KMeansTasks.start(context, own, width, clusters, seed));
        return read(chosen, clusters, parts -> HostMatrix.of(parts.get(0), clusters, width));
    }

    private Mono<ClusterMeans> round(Frame vectors, HostMatrix centroids) {
        return read(
                inEachTask(
                        vectors,
                        STEP,
                        () -> KMeansTasks.SUMS,
                        (context, own, columns) -> KMeansTasks.sums(context, own, centroids)),
                centroids.rows() * (Matrix.stride(centroids.width()) + 1),
                parts -> new ClusterMeans(parts, centroids));
    }

    /** Lends each task's output, which is one column of so many rows. */
    private <T> Mono<T> read(Frame outputs, int rows, Function<List<HostColumn>, T> reader) {
        return QueryExecution.consume(
                running.apply(outputs),
                STEP,
                (context, tables, columns) -> Batching.toRows(context, tables, rows)
                        .collectList()
                        .map(parts -> {
                            try (Owned copies = new Owned()) {
                                return reader.apply(parts.stream()
                                        .map(part -> copies.add(part.handle()
                                                        .copyToHost(context.query()
                                                                .engine()
                                                                .hostAllocator()::buffer))
                                                .column(0))
                                        .toList());
                            }
                        }));
    }
}
