package dev.reactorgpu.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.spark.LocalSpark;
import dev.reactorgpu.spark.StageProfile;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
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
            assertThat(sample.comparable(local.rows(sample.frame())))
                    .as("seed %d: %s", seed, sample.text())
                    .isEqualTo(sample.comparable(sample.rows()));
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
    @Tag("long")
    void plansOverFilesMatchWhenSomeSidesAreBroadcast(BackendKind kind, @TempDir Path folder) {
        checkOverFiles(kind, folder, "task-size=1m", "broadcast-limit=16k");
    }

    /** No side is small enough to be computed in each task, and nearly every block is a file. */
    @OnBothBackends
    @Tag("long")
    void plansOverFilesMatchWhenKeysFilterScans(BackendKind kind, @TempDir Path folder) {
        checkOverFiles(kind, folder, "task-size=32k");
    }

    private static void checkOverFiles(BackendKind kind, Path folder, String... properties) {
        try (LocalSpark local = new LocalSpark(kind, properties)) {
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
    void reshapingStepsMatch(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m", "broadcast-limit=0")) {
            for (int step : IntStream.range(0, RandomSteps.COUNT).toArray()) {
                check(local, List.of(), FIRST_SEED, Math.max(1, PLANS / 8), plans -> new RandomSteps(plans).plan(step));
            }
            assertThat(local.takeStages().stream()
                            .filter(stage -> stage.tasks() > 1)
                            .map(StageProfile::description)
                            .toList()
                            .toString())
                    .contains("Expand", "DistinctOn");
        }
    }

    @OnBothBackends
    void windowsAndSortsMatch(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m")) {
            check(local, List.of(), FIRST_SEED, PLANS / 2, plans -> plans.window(plans.source()));
            check(local, List.of(), FIRST_SEED, PLANS / 3, plans -> plans.orderedPlan(0));
            check(local, List.of(), FIRST_SEED, PLANS / 2, plans -> plans.orderedPlan(2));
            assertThat(local.takeStages())
                    .anyMatch(stage -> stage.tasks() > 1 && stage.description().startsWith("Sort"))
                    .anyMatch(stage -> stage.description().contains("sampled"));
        }
    }
}
