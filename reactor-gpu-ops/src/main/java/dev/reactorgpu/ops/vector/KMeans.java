package dev.reactorgpu.ops.vector;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.vector.KMeansFit;
import dev.reactorgpu.ops.internal.vector.Lloyd;
import java.util.List;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Fits centroids to unit vectors, as {@link Vectors#nearestCentroid} compares them. It starts with greedy k-means++ on a sample,
 * and then moves each centroid to the mean of its vectors, round after round. Immutable.
 */
public final class KMeans {
    private final String column;
    private final int clusters;
    private final long seed;
    private final int iterations;
    private final double tolerance;
    private final long sampleRows;
    private final Consumer<Round> listener;

    /**
     * One finished round.
     *
     * @param number from 1
     * @param inertia the sum of the squared distances from the unit vectors to the new means of their clusters
     */
    public record Round(int number, double inertia) {}

    /**
     * A finished fit.
     *
     * @param inertia of each round
     * @param rowCount how many vectors were fitted
     * @param converged whether the tolerance ended the fit
     */
    public record Result(Centroids centroids, List<Double> inertia, long rowCount, boolean converged) {}

    private KMeans(
            String column,
            int clusters,
            long seed,
            int iterations,
            double tolerance,
            long sampleRows,
            Consumer<Round> listener) {
        this.column = column;
        this.clusters = clusters;
        this.seed = seed;
        this.iterations = iterations;
        this.tolerance = tolerance;
        this.sampleRows = sampleRows;
        this.listener = listener;
    }

    public static KMeans of(String vectorColumn, int clusters) {
        return new KMeans(
                requireNonNull(vectorColumn),
                (int) Sizes.positive("The number of clusters", clusters),
                0,
                20,
                1e-4,
                Long.MAX_VALUE,
                round -> {});
    }

    /** The default is 0. The same seed and rows, in the same order, give the same centroids on one backend and budget. */
    public KMeans seed(long value) {
        return new KMeans(column, clusters, value, iterations, tolerance, sampleRows, listener);
    }

    /** The most rounds. The default is 20. */
    public KMeans iterations(int rounds) {
        Sizes.positive("The number of iterations", rounds);
        return new KMeans(column, clusters, seed, rounds, tolerance, sampleRows, listener);
    }

    /** Stops after a round that lowers the inertia by no more than this share. The default is 0.0001, and 0 never stops. */
    public KMeans tolerance(double share) {
        if (!(share >= 0 && share < 1)) {
            throw new IllegalArgumentException("The tolerance must be at least 0 and below 1, but is " + share + ".");
        }
        return new KMeans(column, clusters, seed, iterations, share, sampleRows, listener);
    }

    /** Fits a random sample of so many vectors. Without one, all are kept until the end, and spill if they must. */
    public KMeans sampleRows(long rows) {
        if (rows < clusters) {
            throw new IllegalArgumentException(
                    "A sample of " + rows + " rows is too small for " + clusters + " clusters.");
        }
        return new KMeans(column, clusters, seed, iterations, tolerance, rows, listener);
    }

    /** Is called after each round, on a thread that may block. What it throws ends the fit. */
    public KMeans onRound(Consumer<Round> rounds) {
        return new KMeans(column, clusters, seed, iterations, tolerance, sampleRows, requireNonNull(rounds));
    }

    /**
     * Subscribes once to the tables, which it owns. Vectors without a direction are left out, and more clusters than other
     * vectors is an error. The result arrives on a thread that may block.
     */
    public Mono<Result> fit(Flux<GpuTable> tables) {
        Lloyd.Settings settings = settings();
        return QueryExecution.consume(
                        tables,
                        "k-means(" + column + ")",
                        (context, rows, columns) -> KMeansFit.run(context, rows, columns, settings))
                .map(KMeans::result);
    }

    Lloyd.Settings settings() {
        return new Lloyd.Settings(
                column,
                clusters,
                seed,
                iterations,
                tolerance,
                sampleRows,
                inertia -> listener.accept(new Round(inertia.size(), inertia.get(inertia.size() - 1))));
    }

    static Result result(Lloyd.Fitted fitted) {
        return new Result(
                new Centroids(fitted.centroids(), "the fitted centroids"),
                fitted.inertia(),
                fitted.rows(),
                fitted.converged());
    }

    /** The same, and reads only the vector column. */
    public Mono<Result> fit(Frame rows, GpuContext gpu) {
        return fit(rows.select(column).toFlux(gpu));
    }
}
