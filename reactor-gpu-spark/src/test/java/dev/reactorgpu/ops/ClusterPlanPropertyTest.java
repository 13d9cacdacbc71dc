package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Model.spelled;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.spark.LocalSpark;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;

/** Compares plans that are cut into stages with {@link Model}. It is in this package to share the single machine's plans. */
class ClusterPlanPropertyTest {
    private static final int PLANS = Integer.getInteger("plans", 24);
    private static final int FIRST_SEED = Integer.getInteger("seed", 0);

    private static void check(
            LocalSpark local,
            List<RandomPlans.Sample> stored,
            int firstSeed,
            int count,
            Function<RandomPlans, RandomPlans.Sample> plan) {
        for (int seed = firstSeed; seed < firstSeed + count; seed++) {
            RandomPlans.Sample sample = plan.apply(new RandomPlans(seed, local.rig, stored));
            assertThat(spelled(local.rows(sample.frame())).stream().sorted().toList())
                    .as("seed %d: %s", seed, sample.text())
                    .isEqualTo(spelled(sample.rows()).stream().sorted().toList());
        }
    }

    @OnBothBackends
    void randomPlansMatchWithPartitionedJoins(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m", "broadcast-limit=0")) {
            check(local, List.of(), FIRST_SEED, PLANS, plans -> plans.plan(3));
            assertThat(local.takeStages())
                    .anyMatch(stage -> stage.tasks() > 1 && stage.description().contains("Join"));
        }
    }

    @OnBothBackends
    void plansOverFilesMatchWhenSomeSidesAreBroadcast(BackendKind kind, @TempDir Path folder) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m", "broadcast-limit=16k")) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, local.rig).store(folder);
            check(
                    local,
                    stored,
                    FIRST_SEED + 1_000_000,
                    PLANS,
                    plans -> plans.pick(List.of(true, false)) ? plans.plan(3) : new RandomJoins(plans).tree());
        }
    }

    @OnBothBackends
    void windowsAndSortsMatch(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m")) {
            check(local, List.of(), FIRST_SEED, PLANS / 2, plans -> plans.window(plans.source()));
            for (int seed = FIRST_SEED; seed < FIRST_SEED + PLANS / 3; seed++) {
                RandomPlans.Sample sorted = new RandomPlans(seed, local.rig).sortedSource();
                assertThat(spelled(local.rows(sorted.frame())))
                        .as("seed %d", seed)
                        .isEqualTo(spelled(sorted.rows()));
            }
            assertThat(local.takeStages())
                    .anyMatch(stage -> stage.tasks() > 1 && stage.description().startsWith("Sort"))
                    .anyMatch(stage -> stage.description().contains("in ranges"));
        }
    }
}
