package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** A column of empty text has no bytes at all, and some of cuDF's kernels take their missing address for a null. */
class EmptyTextTest {
    private static final Expr S = col("s");
    private static final Schema SCHEMA = schema(field("n", INT64), field("s", STRING));

    private static Frame texts(Fixture f, String... values) {
        return f.frame(
                SCHEMA,
                IntStream.range(0, values.length)
                        .mapToObj(n -> row((long) n, values[n]))
                        .toList());
    }

    private static List<Object> inOrder(Fixture f, Frame frame, WindowFunction function) {
        Frame windowed = frame.window(Window.partitionBy().orderBy(col("n").asc()), function.as("w"));
        return f.values(windowed.sort(col("n").asc()), col("w"));
    }

    @OnBothBackends
    void itStaysEmptyInExpressions(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (Expr same : List.of(
                    S.upper(),
                    S.lower(),
                    S.trim(),
                    S.replace("a", "b"),
                    S.replaceMatches("a", "b"),
                    Expr.concat(S, S),
                    Expr.coalesce(S, S))) {
                assertThat(f.values(texts(f, "", ""), same)).as(same.toString()).containsExactly("", "");
                assertThat(f.values(texts(f, null, ""), same))
                        .as(same.toString())
                        .containsExactly(null, "");
            }
            assertThat(f.values(texts(f, null, ""), S.matches("^$"))).containsExactly(null, true);
            assertThat(f.values(texts(f, null, ""), S.extract("a", 0))).containsExactly(null, null);
            assertThat(f.values(texts(f, "a", "a"), S.extract("a(b*)", 1))).containsExactly("", "");
            assertThat(f.values(texts(f, "a", "a"), S.replaceMatches("a", ""))).containsExactly("", "");
        }
    }

    @OnBothBackends
    void itStaysEmptyInAggregatesAndJoins(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = texts(f, "", null, "");
            assertThat(f.rows(frame.aggregate(Aggregate.min("s"), Aggregate.max("s"))))
                    .containsExactly(row("", ""));
            assertThat(f.values(frame.select("s").distinct().sort(S.asc()), S)).containsExactly("", null);
            assertThat(f.values(frame.join(frame.prefix("r"), JoinType.INNER, JoinOn.on("s", "rs")), col("rs")))
                    .containsExactly("", "", "", "");
        }
    }

    @OnBothBackends
    void itStaysEmptyInWindows(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (Aggregate limit : List.of(Aggregate.min("s"), Aggregate.max("s"))) {
                assertThat(inOrder(f, texts(f, "", ""), WindowFunction.running(limit)))
                        .containsExactly("", "");
                assertThat(inOrder(f, texts(f, null, "", null), WindowFunction.running(limit)))
                        .containsExactly(null, "", "");
            }
            Frame mixed = texts(f, null, "b", null, "", "c");
            assertThat(inOrder(f, mixed, WindowFunction.running(Aggregate.min("s"))))
                    .containsExactly(null, "b", "b", "", "");
            assertThat(inOrder(f, mixed, WindowFunction.running(Aggregate.max("s"))))
                    .containsExactly(null, "b", "b", "b", "c");
            assertThat(inOrder(f, texts(f, "", ""), WindowFunction.lag(S, 1))).containsExactly(null, "");
        }
    }
}
