package dev.reactorgpu.jmh.spark;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.spark.StageProfile;
import java.util.List;
import java.util.Locale;

/** Sums up the stages of some runs, and estimates those runs on more GPUs. */
record StageTotals(List<StageProfile> stages) {
    private static final double NETWORK_BYTES_IN_SECOND = 25e9 / 8;

    long shuffledBytes() {
        return stages.stream().mapToLong(StageProfile::shuffledBytes).sum();
    }

    private static double seconds(StageProfile stage) {
        return stage.elapsed().toNanos() / 1e9;
    }

    /**
     * A stage of one task takes as long as it did. The others keep the time of the shortest stage, which stands for Spark's
     * scheduling, and divide the rest. Each GPU has a link of 25 Gbit/s for its share of the shuffle.
     */
    double estimate(int gpus) {
        double fixed = stages.stream().mapToDouble(StageTotals::seconds).min().orElse(0);
        return stages.stream()
                        .mapToDouble(
                                stage -> stage.tasks() == 1 ? seconds(stage) : fixed + (seconds(stage) - fixed) / gpus)
                        .sum()
                + shuffledBytes() / (gpus * NETWORK_BYTES_IN_SECOND);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d stages in %.2f s, %s shuffled; estimated %.2f s on 8 machines like this one and %.2f s on 64",
                stages.size(),
                stages.stream().mapToDouble(StageTotals::seconds).sum(),
                Sizes.format(shuffledBytes()),
                estimate(8),
                estimate(64));
    }
}
