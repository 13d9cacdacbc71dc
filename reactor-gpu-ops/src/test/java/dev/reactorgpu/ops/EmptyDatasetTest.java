package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ArrowSource;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.JsonSource;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.io.TempDir;

class EmptyDatasetTest {
    private static final Schema SCHEMA =
            Fields.schema(Fields.field("n", Fields.INT64), Fields.field("k", Fields.STRING));

    @TempDir
    Path folder;

    @OnBothBackends
    void aSourceWithADeclaredSchemaAndNoFilesHasNoRows(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            for (Path path : List.of(folder, folder.resolve("missing"), folder.resolve("k=a/*.gz"))) {
                for (FileSource plain : List.of(
                        ParquetSource.of(path), CsvSource.of(path), JsonSource.of(path), ArrowSource.of(path))) {
                    requireNoRows(rig, plain.schema(SCHEMA).partitionType("k", Fields.STRING));
                }
            }
        }
    }

    private static void requireNoRows(Rig rig, FileSource source) {
        assertThat(source.schema().block()).isEqualTo(SCHEMA);
        assertThat(source.byteSize().block()).isZero();
        assertThat(rig.rows(source.select("k").read(rig.gpu))).isEmpty();
        Frame none = Frame.scan(source);
        Frame one = Frame.from(rig.tables(SCHEMA, List.of(row(1L, "a")), 1), SCHEMA);
        assertThat(rig.rows(none.aggregate(Aggregate.count().as("rows")).toFlux(rig.gpu)))
                .containsExactly(row(0L));
        assertThat(rig.rows(none.union(one).toFlux(rig.gpu))).containsExactly(row(1L, "a"));
        for (Frame empty : List.of(
                none.filter(col("k").eq("a")),
                none.groupBy("k").aggregate(Aggregate.count().as("rows")),
                none.top(3, col("n").desc()),
                none.limit(1),
                one.intersect(none))) {
            assertThat(rig.rows(empty.toFlux(rig.gpu))).isEmpty();
        }
    }
}
