package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.WindowFrame.UNBOUNDED;
import static dev.reactorgpu.ops.WindowFunction.sliding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.AsOf;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.ops.Window;
import dev.reactorgpu.ops.WindowFrame;
import dev.reactorgpu.ops.WindowFunction;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import org.junit.jupiter.api.io.TempDir;

class ClusterWindowTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void framesAndFunctionsGiveWhatOneProcessGives(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=16k")) {
            Expr time = col("n").fromEpoch(ChronoUnit.HOURS).atZone(ZoneId.of("America/New_York"));
            Frame frame = Frame.scan(Keyed.write(local.rig, folder.resolve("in"), 5000, 7))
                    .with(time.format("%d %b %H:%M").as("text"))
                    .window(
                            Window.partitionBy("k").orderBy(col("n").asc()),
                            sliding(Aggregate.sum("n"), WindowFrame.range(-100, 20))
                                    .as("near"),
                            sliding(Aggregate.count(), WindowFrame.range(0, UNBOUNDED))
                                    .as("left"),
                            WindowFunction.lastValue(
                                    col("text").splitPart(" ", 2).md5(), WindowFrame.PARTITION),
                            WindowFunction.nthValue(Expr.list(col("text")).element(1), 2, WindowFrame.rows(-3, 3)),
                            WindowFunction.ntile(4));

            assertThat(new HashSet<>(local.rows(frame)))
                    .hasSize(5000)
                    .isEqualTo(new HashSet<>(local.rig.rows(frame.toFlux(local.rig.gpu))));
            assertThat(local.takeStages()).anyMatch(stage -> stage.tasks() > 1);
        }
    }

    @OnBothBackends
    void anAsOfJoinWithKeysRunsInSeveralTasks(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=16k")) {
            Frame rows = Frame.scan(Keyed.write(local.rig, folder.resolve("in"), 5000, 7));
            Frame tenths = rows.filter(col("n").mod(10).eq(0)).rename("n", "since");

            assertThat(local.rows(rows.asOfJoin(
                                    tenths,
                                    JoinType.INNER,
                                    AsOf.backward("n", "since").by("k"))
                            .filter(col("n").ge(70))))
                    .hasSize(4930)
                    .allSatisfy(row -> assertThat((Long) row.get(0) - (Long) row.get(2))
                            .isIn(0L, 7L, 14L, 21L, 28L, 35L, 42L, 49L, 56L, 63L));
            assertThat(local.takeStages())
                    .anyMatch(stage -> stage.tasks() > 1 && stage.description().contains("AsOf"));
        }
    }
}
