package dev.reactorgpu.jmh.embeddings;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.job.Geometry;
import dev.reactorgpu.ops.vector.Centroids;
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

    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, new float[0][], mixture.topics()));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        try (Resident rows = new Resident(folder, gpu)) {
            Stopwatch.Timed<KMeans.Result> timed =
                    stopwatch.time(KMeans.of(Mixture.VECTOR, mixture.topics()).fit(rows.tables()));
            Centroids centroids = timed.answer().centroids();
            double ours = inertia(centroids::vector);
            float[][] centers = mixture.unitCenters();
            List<String> findings = new ArrayList<>(List.of(String.format(
                    Locale.ROOT, "inertia %.1f, and %.1f for the true centers", ours, inertia(id -> centers[id]))));
            peer.ifPresent(result -> {
                double theirs = inertia(id -> result.vector(id, mixture.width()));
                findings.add(Case.check(
                        ours <= MOST_RATIO * theirs, "ours is %.4f times their %.1f", ours / theirs, theirs));
            });
            return Outcome.beside(peer, timed.seconds(), findings);
        }
    }

    /** The sum of squared distances from the unit rows to the nearest of the centroids, scaled to unit length too. */
    private double inertia(IntFunction<float[]> centroid) {
        float[][] units = IntStream.range(0, mixture.topics())
                .mapToObj(id -> Geometry.unit(centroid.apply(id).clone()))
                .toArray(float[][]::new);
        return IntStream.range(0, mixture.rows())
                .parallel()
                .mapToDouble(row -> Math.pow(Geometry.leastDistance(mixture.unitVector(row), units), 2))
                .sum();
    }
}
