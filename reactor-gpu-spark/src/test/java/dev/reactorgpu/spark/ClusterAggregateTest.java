package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

class ClusterAggregateTest {
    @OnBothBackends
    void everyKindOfAggregateGivesWhatOneProcessDoes(BackendKind kind, @TempDir Path folder) {
        Expr value = col("n").times(7919).mod(1_000);
        Expr rare = value.lt(9);
        Aggregate[] aggregates = {
            Aggregate.median(value),
            Aggregate.quantileDiscrete(value, 0.95).filter(rare),
            Aggregate.approxQuantile(value, 0.9),
            Aggregate.approxCountDistinct(value),
            Aggregate.sum(value).distinct(),
            Aggregate.first(col("n"), value.desc()),
            Aggregate.last(col("n"), rare.asc(), value.desc()),
            Aggregate.argMin(col("n"), value),
            Aggregate.boolAnd(rare),
            Aggregate.boolOr(rare),
            Aggregate.collectList(value, col("n").desc()).filter(rare),
            Aggregate.collectText(value, ", ").distinct().filter(rare),
            Aggregate.covariance(col("n"), value).as("covariance"),
            Aggregate.correlation(col("n"), value).as("correlation")
        };
        try (LocalSpark local = new LocalSpark(kind, "task-size=16k")) {
            Frame rows = Frame.scan(Keyed.write(local.rig, folder, 4_000, 7));
            for (Frame frame : List.of(rows.groupBy("k").aggregate(aggregates), rows.aggregate(aggregates))) {
                Frame rounded = frame.with(
                        col("covariance").round(3).as("covariance"),
                        col("correlation").round(9).as("correlation"));

                assertThat(local.rows(rounded))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(local.rig.rows(rounded.toFlux(local.rig.gpu)));
            }
        }
    }
}
