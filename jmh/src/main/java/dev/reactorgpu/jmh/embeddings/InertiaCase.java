package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.job.Geometry;
import dev.reactorgpu.ops.vector.KMeans;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** How good our centroids are beside scikit-learn's, each with its defaults. One function scores both. */
record InertiaCase(Mixture mixture, Path folder) implements Case {
    private static final double MOST_RATIO = 1.02;

    /** On either side, two seeds can differ by as much as that ratio. */
    private static final int SEEDS = 5;

    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, new float[0][], mixture.topics()));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        try (Resident rows = new Resident(folder, gpu)) {
            KMeans kMeans = KMeans.of(Mixture.VECTOR, mixture.topics());
            Stopwatch.Timed<KMeans.Result> timed = stopwatch.time(kMeans.fit(rows.tables()));
            double ours = meanOverSeeds(seed ->
                    requireNonNull(kMeans.seed(seed).fit(rows.tables()).block()).centroids()::vector);
            List<String> findings =
                    new ArrayList<>(List.of(String.format(Locale.ROOT, "mean inertia of %d seeds %.1f", SEEDS, ours)));
            peer.ifPresent(result -> {
                double theirs =
                        meanOverSeeds(seed -> id -> result.vector(seed * mixture.topics() + id, mixture.width()));
                findings.add(Case.check(
                        ours <= MOST_RATIO * theirs, "ours is %.4f times their %.1f", ours / theirs, theirs));
            });
            return Outcome.beside(peer, timed.seconds(), findings);
        }
    }

    private double meanOverSeeds(IntFunction<IntFunction<float[]>> centroidsOfSeed) {
        return IntStream.range(0, SEEDS)
                .mapToDouble(seed -> inertia(centroidsOfSeed.apply(seed)))
                .average()
                .orElseThrow();
    }

    /** The sum of squared distances from the unit rows to the nearest of the centroids. */
    private double inertia(IntFunction<float[]> centroid) {
        float[][] all = IntStream.range(0, mixture.topics()).mapToObj(centroid).toArray(float[][]::new);
        return IntStream.range(0, mixture.rows())
                .parallel()
                .mapToDouble(row -> Math.pow(Geometry.leastDistance(mixture.unitVector(row), all), 2))
                .sum();
    }
}
