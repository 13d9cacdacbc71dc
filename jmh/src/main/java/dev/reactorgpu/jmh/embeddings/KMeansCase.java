package dev.reactorgpu.jmh.embeddings;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.ops.vector.KMeans;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A fixed number of rounds on resident rows. Our time includes choosing a start, while the peer starts from random rows. */
record KMeansCase(Mixture mixture, Path folder, int rounds) implements Case {
    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.of(new Peer.Task(folder, mixture.unitDraws(mixture.topics()), rounds));
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        try (Resident rows = new Resident(folder, gpu)) {
            Stopwatch.Timed<KMeans.Result> timed = stopwatch.time(KMeans.of(Mixture.VECTOR, mixture.topics())
                    .iterations(rounds)
                    .tolerance(0)
                    .fit(rows.tables()));
            KMeans.Result fit = timed.answer();
            List<Double> inertia = fit.inertia();
            double first = inertia.get(0) / fit.rowCount();
            double last = inertia.get(inertia.size() - 1) / fit.rowCount();
            List<String> findings = new ArrayList<>(List.of(
                    Case.check(
                            inertia.size() == rounds && fit.rowCount() == mixture.rows(),
                            "%d rounds on %,d rows",
                            inertia.size(),
                            fit.rowCount()),
                    Case.check(last <= first, "inertia for each row from %.4f to %.4f", first, last)));
            // From different starts neither need be the better one. The inertia case judges that.
            peer.ifPresent(theirs ->
                    findings.add(Case.check(last < 1.25 * theirs.value(0), "theirs ends at %.4f", theirs.value(0))));
            return Outcome.beside(peer, timed.seconds(), findings);
        }
    }
}
