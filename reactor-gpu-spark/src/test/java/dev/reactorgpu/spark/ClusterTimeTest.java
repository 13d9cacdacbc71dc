package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.time.ZoneId;
import org.junit.jupiter.api.io.TempDir;

class ClusterTimeTest {
    @OnBothBackends
    void aZoneTravelsWithThePlanAndThroughAShuffle(BackendKind kind, @TempDir Path folder) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=16k")) {
            Frame unusualDays = Frame.scan(Keyed.write(local.rig, folder, 2 * 365 * 24, 1))
                    .groupBy(col("n").minus(1)
                            .fromEpoch(HOURS)
                            .plusDays(19_723)
                            .atZone(ZoneId.of("Europe/Berlin"))
                            .truncate(DAYS)
                            .as("day"))
                    .aggregate(Aggregate.count().as("hours"))
                    .filter(col("hours").ne(24))
                    .select(col("day").format("%F %T%z"), col("hours"));

            assertThat(local.rows(unusualDays))
                    .containsExactlyInAnyOrder(
                            row("2024-03-31 00:00:00+01", 23L),
                            row("2024-10-27 00:00:00+02", 25L),
                            row("2025-03-30 00:00:00+01", 23L),
                            row("2025-10-26 00:00:00+02", 25L));
        }
    }
}
