package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.job.Geometry;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import reactor.core.publisher.Flux;

/** Reads Parquet and finds each row's nearest centroid. The peer starts with its rows on the device. */
final class AssignCase implements Case {
    private static final int CHECKED_ROWS = 64;

    private final Mixture mixture;
    private final Path folder;
    private final float[][] centroids;

    record Totals(long rows, double meanDistance) {}

    record Assigned(String id, int centroid) {}

    AssignCase(Mixture mixture, Path folder, int centroidCount) {
        this.mixture = mixture;
        this.folder = folder;
        centroids = mixture.unitDraws(centroidCount);
    }

    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, centroids, 0));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        Flux<GpuTable> assigned = ParquetSource.of(folder)
                .select(Mixture.ID, Mixture.VECTOR)
                .read(gpu)
                .transform(Vectors.nearestCentroid(Mixture.VECTOR, Centroids.of(centroids)));
        Stopwatch.Timed<Totals> timed = stopwatch.time(Frame.from(assigned)
                .aggregate(
                        Aggregate.count(Vectors.CENTROID).as("rows"),
                        Aggregate.mean(Vectors.COSINE_DISTANCE).as("meanDistance"))
                .toFlux(gpu)
                .as(GpuFlux.rows(Totals.class))
                .single());
        Totals totals = timed.answer();
        List<Assigned> sample = requireNonNull(Frame.from(assigned)
                .select(Mixture.ID, Vectors.CENTROID)
                .limit(CHECKED_ROWS)
                .toFlux(gpu)
                .as(GpuFlux.rows(Assigned.class))
                .collectList()
                .block());
        long right = sample.parallelStream().filter(this::isNearest).count();
        List<String> findings = new ArrayList<>(List.of(
                Case.check(totals.rows == mixture.rows(), "%,d rows to %,d centroids", totals.rows, centroids.length),
                Case.check(right == sample.size(), "%d of %d agree with double precision", right, sample.size())));
        peer.ifPresent(theirs -> findings.add(Case.check(
                Math.abs(totals.meanDistance - theirs.value(0)) < Peer.TOLERANCE,
                "mean cosine distance %.5f, theirs %.5f",
                totals.meanDistance,
                theirs.value(0))));
        return Outcome.beside(peer, timed.seconds(), findings);
    }

    private boolean isNearest(Assigned row) {
        float[] vector = mixture.unitVector(Mixture.rowOf(row.id));
        return Geometry.distance(vector, centroids[row.centroid]) < Geometry.leastDistance(vector, centroids) + 1e-5;
    }
}
