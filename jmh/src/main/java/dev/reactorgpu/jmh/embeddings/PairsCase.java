package dev.reactorgpu.jmh.embeddings;

import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Scores resident rows with the topics' centers as centroids. Both sides assign, rank, and compare all pairs in each cluster. */
record PairsCase(Mixture mixture, Path folder) implements Case {
    record Totals(long rows, long duplicates, double meanScore) {}

    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, mixture.unitCenters(), 0));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        try (Resident rows = new Resident(folder, gpu)) {
            Expr score = col("cosine_sim_score");
            Stopwatch.Timed<Totals> timed =
                    stopwatch.time(Deduplication.of(Mixture.VECTOR, Mixture.ID, Centroids.of(mixture.unitCenters()))
                            .scores(rows.frame())
                            .aggregate(
                                    Aggregate.count().as("rows"),
                                    Aggregate.sum(Expr.when(score.ge(1 - Mixture.EPS), 1L, 0L))
                                            .as("duplicates"),
                                    Aggregate.mean(score).as("meanScore"))
                            .toFlux(gpu)
                            .as(GpuFlux.rows(Totals.class))
                            .single());
            Totals totals = timed.answer();
            List<String> findings = new ArrayList<>(List.of(
                    Case.check(totals.rows == mixture.rows(), "%,d scores", totals.rows),
                    DedupCase.checkDuplicates(totals.duplicates, mixture)));
            peer.ifPresent(theirs -> {
                findings.add(Case.check(
                        Math.abs(totals.meanScore - theirs.value(0)) < Peer.TOLERANCE,
                        "mean score %.5f, theirs %.5f",
                        totals.meanScore,
                        theirs.value(0)));
                findings.add(String.format(Locale.ROOT, "their pairs alone take %.2f s", theirs.value(1)));
            });
            return Outcome.beside(peer, timed.seconds(), findings);
        }
    }
}
