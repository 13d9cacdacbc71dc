package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** The rounds of Lloyd's algorithm, wherever the vectors lie. For one subscription. */
public final class Lloyd {
    /** The start sees so many rows for each cluster, and at least {@link #LEAST_START_ROWS}, if the budget allows. */
    private static final int START_ROWS_FOR_CLUSTER = 32;

    private static final int LEAST_START_ROWS = 16_384;

    private final Settings settings;
    private final SplittableRandom random;

    /** After each round, {@code rounds} hears the inertia of all so far. */
    public record Settings(
            String column,
            int clusters,
            long seed,
            int iterations,
            double tolerance,
            long sampleRows,
            Consumer<List<Double>> rounds) {}

    /** The state after a round, for so many rows. */
    public record Fitted(HostMatrix centroids, List<Double> inertia, long rows, boolean converged) {}

    public Lloyd(Settings settings) {
        this.settings = settings;
        random = new SplittableRandom(settings.seed);
    }

    /** For a random choice before the rounds. */
    public long nextSeed() {
        return random.nextLong();
    }

    public static long startRows(int clusters) {
        return Math.max(LEAST_START_ROWS, (long) START_ROWS_FOR_CLUSTER * clusters);
    }

    public void requireRows(long rows) {
        if (rows < settings.clusters) {
            throw new IllegalArgumentException("There are " + settings.clusters + " clusters, but column \""
                    + settings.column + "\" has only " + rows + " vectors with a direction. Ask for fewer clusters.");
        }
    }

    /** Takes what assigns all the rows to the last centroids, and adds them up. */
    public Mono<Fitted> rounds(HostMatrix start, long rows, Function<Fitted, Mono<ClusterMeans>> round) {
        return Mono.just(new Fitted(start, List.of(), rows, false))
                .expand(last -> isOver(last) ? Mono.empty() : round.apply(last).map(means -> after(last, means)))
                .last();
    }

    private boolean isOver(Fitted fitted) {
        return fitted.converged || fitted.inertia.size() == settings.iterations;
    }

    private Fitted after(Fitted last, ClusterMeans means) {
        List<Double> inertia = new ArrayList<>(last.inertia);
        double before = inertia.isEmpty() ? Double.NaN : inertia.get(inertia.size() - 1);
        inertia.add(means.inertia());
        boolean reseeded = inertia.size() < settings.iterations && means.reseed(random);
        boolean converged =
                !reseeded && settings.tolerance > 0 && before - means.inertia() <= settings.tolerance * before;
        Fitted fitted = new Fitted(means.centroids(), List.copyOf(inertia), last.rows, converged);
        settings.rounds.accept(fitted.inertia);
        return fitted;
    }
}
