package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.test.StepVerifier;

class ClusterPlanTest {
    private static final AtomicReference<Runnable> APPEND = new AtomicReference<>();

    @TempDir
    Path folder;

    private static List<String> described(LocalSpark local) {
        return local.takeStages().stream().map(StageProfile::description).toList();
    }

    @OnBothBackends
    void everyTypeCrossesAShuffleAndComesBack(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=64k")) {
            for (int seed = 0; seed < 10; seed++) {
                RandomTables random = new RandomTables(seed);
                Schema schema = random.schema();
                List<List<Object>> rows = random.rows(schema, 90);
                Frame frame = Frame.from(local.rig.tables(schema, rows, 20));
                assertThat(local.rows(frame.limit(70))).as("seed %d", seed).isEqualTo(rows.subList(0, 70));
            }
        }
    }

    @OnBothBackends
    void aLiteralVectorReachesTheExecutors(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=64k")) {
            Schema schema = Fields.schema(Fields.listOf("v", Fields.FLOAT32));
            Frame frame = Frame.from(local.rig.tables(schema, List.of(Fields.row(Fields.row(3f, 4f))), 1))
                    .select(col("v").cast(Fields.FLOAT64).normalize().dot(new float[] {0, 1}));
            assertThat(local.rows(frame)).containsExactly(Fields.row(0.8));
        }
    }

    @Test
    void aResultOfManyPagesKeepsItsOrderAndIsFetchedOnDemand() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=16k")) {
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 20_000, 7));
            assertThat(local.rows(frame)).isEqualTo(Keyed.rows(20_000, 7));
            int jobsForAll = local.spark.statusTracker().getJobIdsForGroup(null).length;

            local.spark.setJobGroup("first table", "");
            StepVerifier.create(local.cluster
                            .toFlux(frame, local.rig.gpu)
                            .as(GpuFlux.use(tables -> tables.take(1).map(GpuTable::rowCount))))
                    .expectNextCount(1)
                    .verifyComplete();
            assertThat(local.spark.statusTracker().getJobIdsForGroup("first table").length)
                    .isBetween(1, jobsForAll / 2);
        }
    }

    @Test
    void anOutputThatIsLostBetweenPagesIsAnErrorAndNotAMixOfAttempts() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=16k")) {
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 20_000, 7));
            Runnable lose = () ->
                    ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker()).removeOutputsOnExecutor("driver");
            assertThatThrownBy(() -> local.rig.rows(
                            local.cluster.toFlux(frame, local.rig.gpu).doOnNext(table -> lose.run())))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining("lost while the result was being read");
        }
    }

    @Test
    void aStageThatMayGiveOtherRowsIsMarkedSoThatSparkDoesNotMixItsAttempts() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 10_000, 7));
            List<String> levels = new CopyOnWriteArrayList<>();
            local.spark.sc().addSparkListener(new SparkListener() {
                @Override
                public void onStageSubmitted(SparkListenerStageSubmitted stage) {
                    levels.add(stage.stageInfo()
                            .rddInfos()
                            .head()
                            .outputDeterministicLevel()
                            .toString());
                }
            });
            local.rows(frame);
            Rig.await("the stage is reported", () -> !levels.isEmpty());
            assertThat(levels).doesNotContain("INDETERMINATE");
            local.rows(frame.limit(5));
            Rig.await("a stage is marked", () -> levels.contains("INDETERMINATE"));
        }
    }

    @Test
    void measuredSizesChooseBetweenABroadcastAndAShuffle() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m", "broadcast-limit=8k")) {
            Frame left = Frame.scan(Keyed.write(local.rig, folder.resolve("left"), 10_000, 7));
            Frame right = Frame.scan(Keyed.write(local.rig, folder.resolve("right"), 5_000, 100))
                    .prefix("r");
            // Both filters look alike to the estimates.
            Function<Integer, Frame> join =
                    keys -> left.join(right.filter(col("rk").lt(lit(keys))), JoinType.INNER, JoinOn.on("n", "rn"));

            assertThat(local.rows(join.apply(1))).hasSize(50);
            assertThat(described(local))
                    .satisfiesExactly(
                            build -> assertThat(build).startsWith("Filter, Scan"),
                            probe -> assertThat(probe).contains("Join", "Scan"));

            assertThat(local.rows(join.apply(90).groupBy("n").aggregate(Aggregate.count())))
                    .hasSize(4_500);
            assertThat(described(local))
                    .as("the aggregate keeps the join's partitions")
                    .satisfiesExactly(
                            one -> assertThat(one).endsWith("hashed by [rn]"),
                            other -> assertThat(other).endsWith("hashed by [n]"),
                            both -> assertThat(both).contains("Join", "Aggregate"));
        }
    }

    @Test
    void anAggregateIsPartialBeforeItsExchangeAndASmallOutputGetsOneTask() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame totals = Frame.scan(Keyed.write(local.rig, folder, 10_000, 2))
                    .groupBy("k")
                    .aggregate(Aggregate.count(), Aggregate.variance("n"));
            assertThat(local.rows(totals)).hasSize(2).allSatisfy(row -> {
                assertThat(row.get(1)).isEqualTo(5_000L);
                assertThat((Double) row.get(2))
                        .isCloseTo(4.0 * 5_000 * 5_001 / 12, org.assertj.core.data.Offset.offset(1e-3));
            });
            assertThat(local.takeStages())
                    .extracting(StageProfile::tasks, StageProfile::rowCount)
                    .containsExactly(
                            org.assertj.core.groups.Tuple.tuple(3, 6L), org.assertj.core.groups.Tuple.tuple(1, 2L));
        }
    }

    @Test
    void explainShowsTheStagesAndRunsNoJob() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame large = Frame.scan(Keyed.write(local.rig, folder.resolve("large"), 10_000, 7));
            Frame small = Frame.scan(Keyed.write(local.rig, folder.resolve("small"), 2_000, 2_000))
                    .prefix("s");
            String text = local.cluster
                    .explain(large.join(small, JoinType.INNER, JoinOn.on("k", "sk"))
                            .sort(col("n").desc()))
                    .block();
            assertThat(text)
                    .containsSubsequence(
                            "Stage 1:",
                            "hashed by [sk]",
                            "Stage 2: 3 tasks",
                            "in sorted runs of [n]",
                            "Join inner",
                            "Broadcast from stage 1",
                            "sampled",
                            "Sample from stage 2",
                            "Sort by [n desc]",
                            "Range from stage 2");
            assertThat(local.spark.statusTracker().getJobIdsForGroup(null)).isEmpty();
        }
    }

    @Test
    void anEmptyResultHasItsSchemaAndFailuresAreThoseOfOneMachine() throws IOException {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 1_000, 7));
            StepVerifier.create(local.cluster
                            .toFlux(frame.filter(col("n").lt(lit(0))), local.rig.gpu)
                            .as(GpuFlux.use(tables -> tables.map(GpuTable::schema))))
                    .expectNext(Keyed.SCHEMA)
                    .verifyComplete();
            assertThatThrownBy(() -> local.rows(frame.select("m")))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining("\"m\"");
            assertThatThrownBy(() -> local.rows(frame.select(Expr.parameter("p", Fields.INT64))))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining("Parameter \"p\" has no value");

            Path empty = Files.createFile(folder.resolve("z.parquet"));
            assertThatThrownBy(() -> local.rows(frame))
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContaining(empty.toString());
        }
    }

    @Test
    void aFunctionInAPlanRunsInEachTaskAndIsUnpackedOnce() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Model model = new Model();
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 10_000, 7))
                    .transform(tables -> tables.doFirst(model::use), Keyed.SCHEMA);
            assertThat(local.rows(frame)).hasSize(10_000);
            assertThat(Model.USED).hasSize(3).containsOnly(Model.USED.get(0)).doesNotContain(model);
        }
    }

    private static final class Model implements Serializable {
        static final List<Model> USED = new CopyOnWriteArrayList<>();
        private static final long serialVersionUID = 1L;

        void use() {
            USED.add(this);
        }
    }

    @Test
    void theLongestPlanAndTheDeepestExpressionReachTheExecutors() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Frame frame = Frame.scan(Keyed.write(local.rig, folder, 1, 1));
            Expr sum = col("n");
            for (int i = 0; i < 2_000; i++) {
                sum = sum.plus(1);
            }
            for (int i = 0; i < 1_000; i++) {
                frame = frame.select((i == 0 ? sum : col("n").plus(1)).as("n"));
            }
            assertThat(local.rows(frame)).containsExactly(List.of(2_999L));
        }
    }

    @Test
    void aLaterStageDoesNotSeeFilesThatWereAppendedDuringTheRun() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame scan = Frame.scan(Keyed.write(local.rig, folder, 1_000, 7));
            AtomicBoolean appended = new AtomicBoolean();
            APPEND.set(() -> {
                if (!appended.getAndSet(true)) {
                    Keyed.write(local.rig, folder.resolve("more"), 1_000, 7);
                }
            });
            Frame keys = scan.transform(
                            tables -> tables.doOnComplete(() -> APPEND.get().run()), Keyed.SCHEMA)
                    .select("k")
                    .distinct();
            assertThat(local.rows(keys.union(scan.select("k")))).hasSize(7 + 1_000);
            assertThat(local.rows(scan)).hasSize(2_000);
        }
    }
}
