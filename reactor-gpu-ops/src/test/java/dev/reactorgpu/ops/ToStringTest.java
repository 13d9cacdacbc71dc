package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.S3Options;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class ToStringTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Test
    void descriptionsPrintWhatTheyWereGiven() {
        assertThat(Stream.of(
                                Window.partitionBy("user")
                                        .orderBy(col("time").desc().nullsFirst()),
                                WindowFunction.lag(col("page"), 1),
                                JoinOn.on("id").and("a", "b").where(col("n").gt(1)),
                                AsOf.forward("time").by("user").strictly(),
                                TimeWindow.tumbling(MINUTE),
                                TimeWindow.hopping(MINUTE, Duration.ofSeconds(5)),
                                TimeWindow.session(MINUTE),
                                EventTime.of("at").allowedLateness(MINUTE).partitionedBy("part", 3),
                                CommitTrigger.every(MINUTE).orRows(5),
                                ParquetFilter.ne("a", 1)
                                        .and(ParquetFilter.le("b", "x").or(ParquetFilter.isNull("b"))),
                                S3Options.defaults().region("eu-west-1").credentials("id", "secret", "token"),
                                MapOptions.defaults().named("scale").retryable(),
                                Centroids.of(new float[] {1, 2, 3}),
                                ParquetSink.to("/data/out"))
                        .map(Object::toString))
                .containsExactly(
                        "partition by [user] order by [time desc nulls first]",
                        "lag(page, 1)",
                        "on [id, a = b] where (n > 1)",
                        "strictly forward on time by [user]",
                        "tumbling(PT1M)",
                        "hopping(PT1M, PT5S)",
                        "session(PT1M)",
                        "EventTime[at, lateness PT1M, idle after PT10S, 3 partitions by part]",
                        "every PT1M or 5 rows",
                        "(a <> 1 and (b <= x or b is null))",
                        "S3Options[endpoint default, region eu-west-1, key id]",
                        "MapOptions[scale: ordered, retryable]",
                        "Centroids[1 of width 3]",
                        "/data/out");
    }

    @Test
    void statisticsPrintTheirFigures() {
        Schema schema = new Schema(List.of(Field.nullable("n", ArrowTypes.INT64)));
        try (Rig rig = Rig.open(BackendKind.CPU);
                FrameCache cache = Frame.from(rig.tables(schema, List.of(List.of(1L), List.of(2L)), 2))
                        .cache(rig.gpu, "numbers")) {
            cache.refresh().block();
            assertThat(rig.gpu.stats().toString()).contains(" of 2.0 GiB", "spilled 0 B", "leaked 0");
            assertThat(rig.gpu.caches().toString()).contains("numbers: 2 rows", "loads 1");
        }
    }
}
