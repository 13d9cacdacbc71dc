package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.DATE;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.JsonSink;
import dev.reactorgpu.io.JsonSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

class ShowAndWriteTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void showAlignsTheFirstRowsBelowTheirNames(BackendKind kind) {
        Schema schema = schema(
                field("day", DATE),
                field("small", Types.decimal(9, 8)),
                Types.struct("s", true, List.of(listOf("l", INT64), field("b", ArrowTypes.BINARY))),
                Types.map("m", true, field("key", STRING), field("value", INT64)),
                field("text\n", STRING));
        List<List<Object>> rows = List.of(
                row(1L, new BigDecimal("0.00000001"), row(row(1L, null), "ff"), row(row("😀", 2L)), "a\u001B[2Jb"),
                row(null, null, null, row(), "😀".repeat(49)),
                row(3L, null, null, null, "not shown"));
        try (Rig rig = Rig.open(kind)) {
            Frame frame = Frame.from(rig.tables(schema, rows, 1));
            assertThat(frame.show(rig.gpu, 2).block().lines())
                    .containsExactly(
                            "day         small       s                  m         text?",
                            "1970-01-02  0.00000001  {[1, null], 0xff}  [{😀, 2}]  a?[2Jb",
                            "null        null        null               []        " + "😀".repeat(45) + "...");
            assertThat(frame.show(rig.gpu, 0).block()).isEqualTo("day  small  s  m  text?\n");
            assertThat(Frame.from(Numbers.tables(rig, 1, 7).repeat())
                            .show(rig.gpu)
                            .block())
                    .hasLineCount(21);
        }
    }

    @Test
    void showGivesInstantsOnTheClockOfTheirZone() {
        Schema schema = schema(
                listOf("berlin", new ArrowType.Timestamp(TimeUnit.SECOND, "Europe/Berlin")),
                field("utc", ArrowTypes.TIMESTAMP_UTC),
                field("unknown", new ArrowType.Timestamp(TimeUnit.SECOND, "Mars/Olympus")));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Frame frame = Frame.from(rig.tables(schema, List.of(row(row(1751324400L), 500_000L, 0L)), 1));
            assertThat(frame.show(rig.gpu).block())
                    .endsWith("[2025-07-01T01:00:00+02:00]  1970-01-01T00:00:00.500Z  1970-01-01T00:00:00Z\n");
        }
    }

    @OnBothBackends
    void writeRunsThePlanIntoASinkOnSubscription(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Mono<WriteResult> write = Frame.from(
                            rig.tables(schema(field("n", INT64)), List.of(row(1L), row(2L), row(3L)), 2))
                    .filter(col("n").gt(1))
                    .write(rig.gpu, JsonSink.to(folder));
            assertThat(folder).isEmptyDirectory();
            assertThat(write.block().rowCount()).isEqualTo(2);
            assertThat(rig.rows(JsonSource.of(folder).read(rig.gpu))).containsExactly(row(2L), row(3L));
        }
    }
}
