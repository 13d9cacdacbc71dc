package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ClusterShuffleTest {
    private static final AtomicReference<CyclicBarrier> BOTH = new AtomicReference<>();
    private static final Map<Object, Long> ROWS_OF_TASKS = new ConcurrentHashMap<>();
    private static final AtomicReference<Runnable> MEANWHILE = new AtomicReference<>();

    @TempDir
    Path folder;

    private Frame keyed(LocalSpark local, String name, long rows, long keys) {
        return Frame.scan(Keyed.write(local.rig, folder.resolve(name), rows, keys));
    }

    private static long shuffledRows(List<StageProfile> stages) {
        return stages.subList(0, stages.size() - 1).stream()
                .mapToLong(StageProfile::rowCount)
                .sum();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void blocksAreFilesThatFollowSparksEncryption(boolean encrypted) {
        String secret = "a text that only its owner may read";
        try (LocalSpark local =
                new LocalSpark(BackendKind.CPU, "task-size=64k", "spark.io.encryption.enabled=" + encrypted)) {
            List<String> files = new CopyOnWriteArrayList<>();
            MEANWHILE.set(() -> local.blockFiles()
                    .forEach(file -> files.add(org.assertj.core.util.Files.contentOf(
                            file, java.nio.charset.StandardCharsets.ISO_8859_1))));
            Frame frame = keyed(local, "rows", 1000, 7)
                    .select(col("n"), Expr.lit(secret).as("text"))
                    .limit(900)
                    .transform(
                            tables -> tables.doFirst(() -> MEANWHILE.get().run()),
                            schema(field("n", INT64), field("text", STRING)));
            assertThat(local.rows(frame))
                    .hasSize(900)
                    .allMatch(row -> row.get(1).equals(secret));
            assertThat(files).isNotEmpty().allMatch(content -> content.contains(secret) != encrypted);
        }
    }

    @OnBothBackends
    void largeTablesAreCutOnTheDevice(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=256m", "broadcast-limit=0")) {
            Frame text = keyed(local, "rows", 60_000, 50)
                    .select(
                            col("n"),
                            col("k"),
                            col("n").cast(STRING).padLeft(900, "x").as("text"));
            Frame same = text.join(text.prefix("r"), JoinType.INNER, JoinOn.on("n", "rn"))
                    .filter(col("text").eq(col("rtext")))
                    .aggregate(Aggregate.count());
            assertThat(local.rows(same)).containsExactly(row(60_000L));
            Frame ordered = text.sort(col("text").desc())
                    .transform(tables -> tables, schema(field("n", INT64), field("k", INT64), field("text", STRING)))
                    .select("n");
            assertThat(local.rows(ordered)).isEqualTo(local.rig.rows(ordered.toFlux(local.rig.gpu)));
            assertThat(local.rows(text.limit(59_999)))
                    .hasSize(59_999)
                    .last()
                    .asInstanceOf(org.assertj.core.api.InstanceOfAssertFactories.LIST)
                    .startsWith(59_998L);
        }
    }

    @OnBothBackends
    void aSortShufflesItsRowsOnceAndItsRangesAreEven(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=4m")) {
            Frame sorted = keyed(local, "rows", 30_000, 1000).sort(col("k").desc(), col("n").asc());
            assertThat(local.rows(sorted)).isEqualTo(local.rig.rows(sorted.toFlux(local.rig.gpu)));
            List<StageProfile> stages = local.takeStages();
            assertThat(shuffledRows(stages)).isEqualTo(30_000 + 2);
            ROWS_OF_TASKS.clear();
            local.rows(sorted.transform(
                    tables -> {
                        Object task = new Object();
                        return tables.doOnNext(table -> ROWS_OF_TASKS.merge(task, (long) table.rowCount(), Long::sum));
                    },
                    Keyed.SCHEMA));
            assertThat(ROWS_OF_TASKS.values())
                    .hasSize(3)
                    .allSatisfy(rows -> assertThat(rows).isBetween(9_000L, 11_000L));
        }
    }

    @OnBothBackends
    void theKeysOfASmallSideFilterTheOtherBeforeItsExchange(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=256k")) {
            Frame few = keyed(local, "few", 10_000, 100).filter(col("k").eq(3)).select(col("n").as("key"));
            Frame many = keyed(local, "many", 50_000, 10_000);
            Frame totals = many.groupBy("k").aggregate(Aggregate.count().as("rows"));
            for (Frame join : List.of(
                    few.join(many, JoinType.SEMI, JoinOn.on("key", "k")),
                    few.join(totals, JoinType.LEFT, JoinOn.on("key", "k")),
                    totals.join(few, JoinType.INNER, JoinOn.on("k", "key")))) {
                assertThat(local.rows(join))
                        .hasSize(100)
                        .containsExactlyInAnyOrderElementsOf(local.rig.rows(join.toFlux(local.rig.gpu)));
                assertThat(shuffledRows(local.takeStages())).isLessThan(1_500);
            }
            assertThat(local.rows(
                            many.join(few, JoinType.ANTI, JoinOn.on("k", "key")).distinct()))
                    .hasSize(49_500);
        }
    }

    @Test
    void aSmallSideGetsNoStageUnlessTasksCouldDisagreeOnIt() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            Frame large = keyed(local, "large", 10_000, 7);
            Frame small = keyed(local, "small", 7, 7).prefix("s");
            assertThat(local.rows(large.join(small, JoinType.INNER, JoinOn.on("k", "sk"))))
                    .hasSize(10_000);
            assertThat(local.takeStages())
                    .singleElement()
                    .extracting(StageProfile::tasks)
                    .isEqualTo(3);
            local.rows(large.join(small.limit(3), JoinType.INNER, JoinOn.on("k", "sk")));
            assertThat(local.takeStages())
                    .extracting(StageProfile::tasks, stage -> stage.broadcastBytes() > 0)
                    .containsExactly(
                            org.assertj.core.groups.Tuple.tuple(1, false),
                            org.assertj.core.groups.Tuple.tuple(3, true));
        }
    }

    @Test
    void theExecutorsBudgetDecidesWhatIsBroadcast() {
        for (String budget : List.of("16m", "256m")) {
            try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=8m", "device-memory=" + budget)) {
                Frame rows = keyed(local, budget, 100_000, 7);
                assertThat(local.rows(rows.union(rows)
                                .join(rows.prefix("r"), JoinType.INNER, JoinOn.on("n", "rn"))
                                .aggregate(Aggregate.sum("k"), Aggregate.sum("rk"))))
                        .hasSize(1);
                assertThat(local.takeStages().stream().anyMatch(stage -> stage.broadcastBytes() > 1_600_000))
                        .as(budget)
                        .isEqualTo(budget.equals("256m"));
            }
        }
    }

    private Frame twoSides(LocalSpark local, TableOperator left, TableOperator right) {
        Frame rows = keyed(local, "rows", 1000, 7);
        return rows.transform(left, Keyed.SCHEMA)
                .distinct()
                .join(rows.transform(right, Keyed.SCHEMA).distinct().prefix("r"), JoinType.FULL, JoinOn.on("n", "rn"));
    }

    @Test
    void theStagesOfBothSidesRunTogether() {
        try (LocalSpark local = new LocalSpark(
                BackendKind.CPU, "task-size=1m", "spark.executor.instances=2", "spark.master=local[4]")) {
            BOTH.set(new CyclicBarrier(4));
            TableOperator meeting =
                    tables -> Mono.fromCallable(() -> BOTH.get().await(30, java.util.concurrent.TimeUnit.SECONDS))
                            .thenMany(tables);
            assertThat(local.rows(twoSides(local, meeting, meeting))).hasSize(1000);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailureOfOneSideStopsTheOther(boolean leftFails) {
        try (LocalSpark local = new LocalSpark(
                BackendKind.CPU, "task-size=1m", "spark.executor.instances=2", "spark.master=local[4]")) {
            TableOperator failing = tables -> Flux.error(new GpuException("This side is broken"));
            TableOperator endless = tables -> Flux.never();
            assertThatThrownBy(() -> local.rows(
                            leftFails ? twoSides(local, failing, endless) : twoSides(local, endless, failing)))
                    .hasMessageContaining("This side is broken");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLostOutputThatTwoStagesReadIsRepeatedOnlyIfItCannotDiffer(boolean limited) {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m")) {
            AtomicBoolean lost = new AtomicBoolean();
            MEANWHILE.set(() -> {
                if (!lost.getAndSet(true)) {
                    ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker()).removeOutputsOnExecutor("driver");
                }
            });
            Frame rows = keyed(local, "rows", 10_000, 7);
            Frame shared = limited ? rows.limit(5000) : rows.filter(col("n").lt(5000));
            Frame keys = shared.select("k")
                    .distinct()
                    .transform(
                            tables -> tables.doOnComplete(() -> MEANWHILE.get().run()), schema(field("k", INT64)));
            Frame both = keys.union(keys).union(shared.select("k"));
            if (limited) {
                assertThatThrownBy(() -> local.rows(both)).hasMessageContaining("rows that several stages read");
            } else {
                assertThat(local.rows(both)).hasSize(14 + 5000);
            }
            assertThat(lost).isTrue();
        }
    }

    @Test
    void fewGroupsNeedOneMoreStageWhateverFollows() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=16m")) {
            Frame totals = keyed(local, "rows", 30_000, 1000)
                    .groupBy("k")
                    .aggregate(Aggregate.sum("n").as("total"));
            Frame best = totals.filter(col("total")
                            .gt(totals.aggregate(Aggregate.max("total").as("most"))
                                    .select(col("most").minus(100))
                                    .scalar()))
                    .sort(col("total").desc());
            assertThat(local.rows(best.select("k"))).containsExactly(row(999L), row(998L), row(997L), row(996L));
            assertThat(local.takeStages()).extracting(StageProfile::tasks).containsExactly(3, 1);
        }
    }

    @Test
    void aChainOfSmallSharedPlansDoesNotGrowBeyondBounds() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Frame rows = keyed(local, "rows", 1, 1);
            for (int i = 0; i < 30; i++) {
                rows = rows.join(rows.select(col("n").as("same")), JoinType.SEMI, JoinOn.on("n", "same"));
            }
            assertThat(local.rows(rows)).hasSize(1);
        }
    }
}
