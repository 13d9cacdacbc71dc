package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.TableFunction;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;

class ClusterGroupsTest {
    /** Gives the number of rows, and the key. */
    private static final ArrowFunction COUNT = (input, step) -> Values.toArrow(
            Keyed.SCHEMA,
            List.of(row((long) input.getRowCount(), input.getVector("k").getObject(0))),
            step.allocator());

    @TempDir
    Path folder;

    private static Frame counted(Frame frame) {
        return frame.groupBy("k").mapGroups(Keyed.SCHEMA, () -> COUNT);
    }

    private static TableFunction.Factory capturing(Thread thread) {
        return () -> thread.isAlive() ? COUNT : null;
    }

    @OnBothBackends
    void groupsAreShuffledUnlessTheFoldersHaveThem(BackendKind kind) {
        List<List<Object>> counts =
                LongStream.range(0, 7).mapToObj(k -> row(1000L, k)).toList();
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m")) {
            ParquetSource plain = Keyed.write(local.rig, folder.resolve("plain"), 7000, 7);
            ParquetSink.to(folder.resolve("keyed"))
                    .partitionBy("k")
                    .maxFileRows(400)
                    .write(plain.read(local.rig.gpu))
                    .block();
            Frame keyed = Frame.scan(ParquetSource.of(folder.resolve("keyed")));

            assertThat(local.rows(counted(Frame.scan(plain)))).containsExactlyInAnyOrderElementsOf(counts);
            assertThat(local.takeStages().get(0).description()).endsWith("hashed by [k]");

            assertThat(local.rows(counted(keyed))).containsExactlyInAnyOrderElementsOf(counts);
            assertThat(local.takeStages())
                    .singleElement()
                    .satisfies(stage -> assertThat(stage.tasks()).isGreaterThan(1));
            assertThat(local.rows(counted(keyed.filter(col("k").gt(7))))).isEmpty();

            assertThatThrownBy(() ->
                            local.rows(keyed.groupBy("k").mapGroups(Keyed.SCHEMA, capturing(Thread.currentThread()))))
                    .hasMessageContainingAll("ClusterGroupsTest.capturing", "java.lang.Thread is not Serializable");
        }
    }
}
