package dev.reactorgpu.jmh.embeddings;

import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.vector.Queries;
import dev.reactorgpu.ops.vector.VectorSearch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The best rows by cosine for each query, among resident rows. */
record SearchCase(Mixture mixture, Path folder, int queries, int top) implements Case {
    /** One query's matches. */
    record Matches(long query, long count, long best, double lastScore) {}

    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, mixture.unitQueries(queries), top));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        try (Resident rows = new Resident(folder, gpu)) {
            Stopwatch.Timed<List<Matches>> timed = stopwatch.time(VectorSearch.of(
                            Mixture.VECTOR, Mixture.ID, Queries.of(mixture.unitQueries(queries)), top)
                    .nearest(rows.frame())
                    .groupBy("query")
                    .aggregate(
                            Aggregate.count().as("count"),
                            Aggregate.max(Expr.when(col("rank").eq(1), col(Mixture.ID), null))
                                    .as("best"),
                            Aggregate.min("score").as("lastScore"))
                    .toFlux(gpu)
                    .as(GpuFlux.rows(Matches.class))
                    .collectList());
            List<Matches> all = timed.answer();
            long right = all.stream()
                    .filter(matches -> matches.count == Math.min(top, mixture.rows())
                            && mixture.original(matches.best) == mixture.answer((int) matches.query))
                    .count();
            List<String> findings = new ArrayList<>(List.of(
                    Case.check(right == queries, "%,d of %,d queries find their planted row first", right, queries)));
            peer.ifPresent(theirs -> {
                long same =
                        all.stream().filter(matches -> agree(matches, theirs)).count();
                findings.add(Case.check(
                        same >= 0.99 * queries, "%,d have the same best row and last score as theirs", same));
            });
            return Outcome.beside(peer, timed.seconds(), findings);
        }
    }

    /** The peer's values are the best rows and then the last scores. In float16 a row and its copy can tie. */
    private boolean agree(Matches ours, Peer.Result theirs) {
        int query = (int) ours.query;
        return mixture.original(ours.best) == mixture.original((long) theirs.value(query))
                && Math.abs(ours.lastScore - theirs.value(queries + query)) < Peer.TOLERANCE;
    }
}
