package dev.reactorgpu.jmh.embeddings;

import dev.reactorgpu.GpuContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One line of the benchmark: some work, what the peer needs to do the same, and a check of the answer. */
interface Case {
    /** Whether {@code peer.py} has this case, and with what. */
    Optional<Peer.Task> peerTask();

    /** Times the work. It throws if that fails or the answer is wrong. */
    Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer);

    /** A time to compare with. */
    record Baseline(String name, double seconds) {}

    /** Our time, and what the checks found. */
    record Outcome(double seconds, Optional<Baseline> baseline, List<String> findings) {
        static Outcome beside(Optional<Peer.Result> peer, double seconds, List<String> findings) {
            return new Outcome(seconds, peer.map(result -> new Baseline(result.library(), result.seconds())), findings);
        }
    }

    /** Returns the finding if it is as it should be. */
    static String check(boolean holds, String format, Object... values) {
        String finding = String.format(Locale.ROOT, format, values);
        if (!holds) {
            throw new IllegalStateException("Wrong answer: " + finding);
        }
        return finding;
    }
}
