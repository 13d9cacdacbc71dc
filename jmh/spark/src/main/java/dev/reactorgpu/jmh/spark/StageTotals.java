package dev.reactorgpu.jmh.spark;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.spark.StageProfile;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** Sums up the stages of some runs, and estimates those runs on more GPUs and more data. */
record StageTotals(List<StageProfile> stages) {
    private static final double NETWORK_BYTES_IN_SECOND = 25e9 / 8;

    private long total(ToLongFunction<StageProfile> bytes) {
        return stages.stream().mapToLong(bytes).sum();
    }

    private static double seconds(StageProfile stage) {
        return stage.elapsed().toNanos() / 1e9;
    }

    /**
     * A stage of one task takes as long as it did. The others keep the time of the shortest stage, which stands for Spark's scheduling. Their rest grows with the data
     * and is divided among the GPUs. Each of those has a link of 25 Gbit/s for its share of the shuffle and for all that is broadcast.
     */
    double estimate(int gpus, double timesData) {
        double fixed = stages.stream().mapToDouble(StageTotals::seconds).min().orElse(0);
        double linkBytes =
                (double) total(StageProfile::shuffledBytes) / gpus + (double) total(StageProfile::broadcastBytes);
        return stages.stream()
                        .mapToDouble(stage -> stage.tasks() == 1
                                ? seconds(stage)
                                : fixed + (seconds(stage) - fixed) * timesData / gpus)
                        .sum()
                + timesData * linkBytes / NETWORK_BYTES_IN_SECOND;
    }

    String estimates(double timesData) {
        return String.format(
                Locale.ROOT,
                "%.1f s on 8 machines like this one and %.1f s on 64",
                estimate(8, timesData),
                estimate(64, timesData));
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d stages in %.2f s, %s shuffled, %s broadcast to each executor",
                stages.size(),
                stages.stream().mapToDouble(StageTotals::seconds).sum(),
                Sizes.format(total(StageProfile::shuffledBytes)),
                Sizes.format(total(StageProfile::broadcastBytes)));
    }
}
