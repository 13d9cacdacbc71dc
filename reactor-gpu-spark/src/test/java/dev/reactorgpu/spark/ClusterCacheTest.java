package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCacheTest {
    private static final AtomicInteger READS = new AtomicInteger();

    @TempDir
    Path folder;

    private static Frame counted(Frame rows) {
        READS.set(0);
        return rows.transform(tables -> tables.doFirst(READS::incrementAndGet), Keyed.SCHEMA);
    }

    private static void loseTheParts() {

        SparkEnv.get()
                .blockManager()
                .getMatchingBlockIds(id -> id.isRDD()
                        && SparkEnv.get().blockManager().memoryStore().contains(id))
                .foreach(id -> {
                    SparkEnv.get().blockManager().removeBlock(id, false);
                    return true;
                });
    }

    @OnBothBackends
    void queriesReadThePartsThatOneLoadLeftOnTheExecutors(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m");
                FrameCache cache =
                        local.cluster.cache(counted(Frame.scan(Keyed.write(local.rig, folder, 10_000, 7))), "keys")) {
            assertThat(READS).hasValue(0);
            assertThat(local.rows(cache.frame())).isEqualTo(Keyed.rows(10_000, 7));
            Frame pairs = cache.frame()
                    .filter(col("n").lt(5))
                    .join(cache.frame().prefix("r"), JoinType.INNER, JoinOn.on("n", "rk"));
            assertThat(local.rows(pairs.aggregate(Aggregate.count()))).containsExactly(row(4 * 1429L + 1428));
            assertThat(local.cluster
                            .write(cache.frame().top(3, col("n").desc()), ParquetSink.to(folder.resolve("_top")))
                            .block()
                            .rowCount())
                    .isEqualTo(3);
            assertThat(READS).hasValue(3);
            assertThat(local.executor().caches()).hasSize(3);
            assertThat(local.rig.gpu.stats().deviceBytes()).isZero();
        }
    }

    @Test
    void aRefreshReplacesAllRowsAndAFailedOneKeepsThem() throws IOException {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m");
                FrameCache cache = local.cluster.cache(Frame.scan(Keyed.write(local.rig, folder, 1000, 7)), "keys")) {
            cache.refresh().block();
            Keyed.write(local.rig, folder.resolve("more"), 500, 7);
            assertThat(local.rows(cache.frame())).hasSize(1000);
            cache.refresh().block();
            Files.createFile(folder.resolve("z.parquet"));
            assertThatThrownBy(() -> cache.refresh().block()).hasMessageContaining("z.parquet");
            assertThat(local.rows(cache.frame())).hasSize(1500);
            Rig.await(
                    "the older versions are gone",
                    () -> local.executor().caches().size() == 3);
        }
    }

    @Test
    void lostPartsAreComputedAgainFromTheLoadsShuffles() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m");
                FrameCache first = local.cluster.cache(
                        counted(Frame.scan(Keyed.write(local.rig, folder, 10_000, 7)))
                                .distinct(),
                        "first");
                FrameCache second = local.cluster.cache(first.frame().filter(col("k").eq(0)), "second")) {
            List<List<Object>> rows = local.rows(second.frame());
            first.close();
            loseTheParts();
            assertThat(local.executor().caches()).isEmpty();
            assertThat(local.rows(second.frame())).hasSize(1429).containsExactlyInAnyOrderElementsOf(rows);
            assertThat(READS).hasValue(3);
        }
    }

    @Test
    void rowsThatMayComeOutDifferentlyAreNeverMixed() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU, "task-size=1m");
                FrameCache cache = local.cluster.cache(
                        Frame.scan(Keyed.write(local.rig, folder, 10_000, 7)).limit(5000), "some")) {
            List<List<Object>> rows = local.rows(cache.frame());
            loseTheParts();
            assertThat(local.rows(cache.frame())).isEqualTo(rows);
            ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker()).removeOutputsOnExecutor("driver");
            assertThatThrownBy(() -> local.rows(cache.frame())).hasMessageContaining("The cache \"some\" lost rows");
            cache.refresh().block();
            assertThat(local.rows(cache.frame())).hasSize(5000);
        }
    }

    @Test
    void eachKindOfCacheSaysWhereItCanBeRead() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Frame rows = Frame.scan(Keyed.write(local.rig, folder, 10, 7));
            try (FrameCache here = rows.cache(local.rig.gpu, "here");
                    FrameCache there = local.cluster.cache(rows, "there")) {
                assertThat(local.rows(here.frame())).isEqualTo(Keyed.rows(10, 7));
                assertThat(local.cluster
                                .explain(here.frame()
                                        .select("k")
                                        .union(there.frame().select("k")))
                                .block())
                        .contains("Broadcast from the driver", "Cache \"there\"");
                assertThatThrownBy(() -> local.rig.rows(there.frame().toFlux(local.rig.gpu)))
                        .hasMessageContaining("The cache \"there\" lies on a cluster");
                there.close();
                assertThatThrownBy(() -> local.rows(there.frame()))
                        .hasMessageContaining("The cache \"there\" is closed");
            }
        }
    }
}
