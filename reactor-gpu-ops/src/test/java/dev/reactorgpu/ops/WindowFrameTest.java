package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.WindowFrame.UNBOUNDED;
import static dev.reactorgpu.ops.WindowFunction.firstValue;
import static dev.reactorgpu.ops.WindowFunction.lastValue;
import static dev.reactorgpu.ops.WindowFunction.nthValue;
import static dev.reactorgpu.ops.WindowFunction.sliding;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Period;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** Compares frames with DuckDB's, on tables so small that most frames span several of them. */
class WindowFrameTest {
    private static final Schema SCHEMA = Fields.schema(
            field("id", Fields.INT64),
            field("part", Fields.STRING),
            field("k", Fields.INT64),
            field("f", Fields.FLOAT64),
            field("dt", Fields.DATE),
            field("ts", Fields.MICROS),
            field("x", Fields.INT64),
            field("s", Fields.STRING));
    private static final List<List<Object>> ROWS = rows();

    private record Call(WindowFunction function, String sql) {}

    private record Span(WindowFrame frame, String sql) {}

    /** Half of the rows are in one partition. */
    private static List<List<Object>> rows() {
        Random random = new Random(3);
        UnaryOperator<Object> orNull = value -> random.nextInt(9) == 0 ? null : value;
        return LongStream.range(0, 400)
                .mapToObj(id -> row(
                        id,
                        orNull.apply(id % 2 == 0 ? "groß" : "p" + random.nextInt(25)),
                        orNull.apply((long) random.nextInt(200) - 100),
                        orNull.apply(id % 97 == 0 ? Double.NaN : random.nextInt(200) / 4.0 - 20),
                        orNull.apply((long) random.nextInt(60)),
                        orNull.apply(random.nextInt(300) * 1_000_000L),
                        orNull.apply((long) random.nextInt(1000)),
                        orNull.apply("é😀z".substring(0, 3 * random.nextInt(2)) + random.nextInt(50))))
                .toList();
    }

    private static Span rows(long from, long to) {
        return new Span(WindowFrame.rows(from, to), "ROWS " + between(from, to));
    }

    private static Span range(Object from, Object to) {
        return new Span(WindowFrame.range(from, to), "RANGE " + between(from, to));
    }

    private static String between(Object from, Object to) {
        return "BETWEEN " + end(from, "PRECEDING") + " AND " + end(to, "FOLLOWING");
    }

    private static String end(Object end, String side) {
        double amount = end instanceof Duration time ? time.toMillis() : ((Number) end).doubleValue();
        if (end.equals(UNBOUNDED) || amount == 0) {
            return amount == 0 ? "CURRENT ROW" : "UNBOUNDED " + side;
        }
        String size = end instanceof Duration time
                ? "to_milliseconds(" + time.abs().toMillis() + ")"
                : end.toString().replace("-", "");
        return size + (amount < 0 ? " PRECEDING" : " FOLLOWING");
    }

    /** The value functions take a column that is the same in rows that tie. */
    private static List<Call> over(String value, Span... spans) {
        return Stream.of(spans)
                .flatMap(span -> Stream.of(
                                new Call(sliding(Aggregate.count(), span.frame), "count(*)"),
                                new Call(sliding(Aggregate.mean("x"), span.frame), "avg(x)"),
                                new Call(sliding(Aggregate.variance("x"), span.frame), "var_samp(x)"),
                                new Call(sliding(Aggregate.max("s"), span.frame), "max(s)"),
                                new Call(firstValue(col(value), span.frame), "first_value(" + value + ")"),
                                new Call(lastValue(col(value), span.frame), "last_value(" + value + ")"),
                                new Call(nthValue(col(value), 3, span.frame), "nth_value(" + value + ", 3)"))
                        .map(call -> new Call(call.function, call.sql + " OVER (w " + span.sql + ")")))
                .toList();
    }

    private static void compare(Fixture f, Window window, String sql, List<Call> calls) throws SQLException {
        WindowFunction[] functions = IntStream.range(0, calls.size())
                .mapToObj(i -> calls.get(i).function.as("c" + i))
                .toArray(WindowFunction[]::new);
        List<List<Object>> actual = new ArrayList<>(
                f.rows(Frame.from(f.rig.tables(SCHEMA, ROWS, 30), SCHEMA).window(window, functions)));
        actual.sort(Comparator.comparing(row -> (Long) row.get(0)));
        try (DuckDb duckDb = new DuckDb()) {
            duckDb.create("t", SCHEMA, ROWS);
            List<List<Object>> expected =
                    duckDb.rows("SELECT " + calls.stream().map(Call::sql).collect(Collectors.joining(", "))
                            + " FROM t WINDOW w AS (" + sql + ") ORDER BY id");
            assertThat(actual).hasSameSizeAs(expected);
            for (int row = 0; row < expected.size(); row++) {
                for (int i = 0; i < calls.size(); i++) {
                    Object found = actual.get(row).get(SCHEMA.getFields().size() + i);
                    Object wanted = expected.get(row).get(i);
                    if (!(found instanceof Double a
                            && wanted instanceof Double b
                            && Math.abs(a - b) <= 1e-9 * Math.abs(b))) {
                        assertThat(found)
                                .as("%s with %s in row %d", calls.get(i).sql, sql, row)
                                .isEqualTo(wanted);
                    }
                }
            }
        }
    }

    @OnBothBackends
    void rowFramesMatchDuckDb(BackendKind kind) throws SQLException {
        try (Fixture f = Fixture.tiny(kind, 512 << 10, backend -> backend)) {
            Window window = Window.partitionBy("part")
                    .orderBy(col("k").desc(), col("id").asc());
            String sql = "PARTITION BY part ORDER BY k DESC NULLS LAST, id";
            compare(f, window, sql, over("s", rows(-6, 0), rows(-40, 37), rows(2, 5), rows(-5, -2), rows(0, 0)));
            compare(
                    f,
                    window,
                    sql,
                    over(
                            "s",
                            rows(UNBOUNDED, 0),
                            rows(UNBOUNDED, 2),
                            rows(UNBOUNDED, -3),
                            rows(-1, UNBOUNDED),
                            rows(4, UNBOUNDED),
                            rows(UNBOUNDED, UNBOUNDED)));
        }
    }

    @OnBothBackends
    void rangeFramesMatchDuckDbForEachKindOfKey(BackendKind kind) throws SQLException {
        Window parts = Window.partitionBy("part");
        try (Fixture f = Fixture.tiny(kind, 512 << 10, backend -> backend)) {
            compare(
                    f,
                    parts.orderBy(col("k").asc()),
                    "PARTITION BY part ORDER BY k",
                    over("k", range(-10, 0), range(3, 20), range(UNBOUNDED, -4), range(-2, UNBOUNDED)));
            compare(
                    f,
                    parts.orderBy(col("f").desc().nullsFirst()),
                    "PARTITION BY part ORDER BY f DESC NULLS FIRST",
                    over("f", range(-1.5, 0.25)));
            compare(
                    f,
                    Window.partitionBy().orderBy(col("ts").asc()),
                    "ORDER BY ts",
                    over("ts", range(Duration.ofMillis(-7500), Duration.ofSeconds(2))));
            compare(
                    f,
                    parts.orderBy(col("dt").asc()),
                    "PARTITION BY part ORDER BY dt",
                    over("dt", range(Duration.ofDays(-6), 0), range(1, UNBOUNDED)));
            compare(
                    f,
                    Window.partitionBy().orderBy(col("s").asc(), col("dt").desc()),
                    "ORDER BY s, dt DESC NULLS LAST",
                    over("s", range(UNBOUNDED, 0), range(0, 0)));
        }
    }

    @OnBothBackends
    void ntileAndPercentRankMatchDuckDb(BackendKind kind) throws SQLException {
        try (Fixture f = Fixture.open(kind)) {
            compare(
                    f,
                    Window.partitionBy("part").orderBy(col("id").desc()),
                    "PARTITION BY part ORDER BY id DESC",
                    LongStream.of(1, 4, 7, 1000)
                            .mapToObj(n -> new Call(WindowFunction.ntile(n), "ntile(" + n + ") OVER w"))
                            .toList());
            compare(
                    f,
                    Window.partitionBy("k").orderBy(col("part").asc()),
                    "PARTITION BY k ORDER BY part",
                    List.of(new Call(WindowFunction.percentRank(), "percent_rank() OVER w")));
        }
    }

    @OnBothBackends
    void onlyAFrameWithTwoBoundedEndsMustFitTheDevice(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 256 << 10, backend -> backend)) {
            Frame numbers = f.numbers(20_000, 500).with(col("n").div(10_000).as("half"));
            Window byNumber = Window.partitionBy().orderBy(col("n").asc());
            assertThat(f.rows(numbers.window(byNumber, sliding(Aggregate.count(), WindowFrame.rows(1, UNBOUNDED)))))
                    .hasSize(20_000)
                    .allMatch(row -> (Long) row.get(0) + (Long) row.get(row.size() - 1) == 19_999);
            assertThat(f.rows(numbers.window(
                                    Window.partitionBy().orderBy(col("half").asc()),
                                    sliding(Aggregate.count(), WindowFrame.range(UNBOUNDED, 0)))
                            .select("half", "count")
                            .distinct()))
                    .containsExactlyInAnyOrder(row(0L, 10_000L), row(1L, 20_000L));
            assertThatThrownBy(() ->
                            f.rows(numbers.window(byNumber, sliding(Aggregate.count(), WindowFrame.rows(-15_000, 0)))))
                    .hasMessageContaining("A frame of sliding(count(), rows(-15000, 0)) has");
        }
    }

    @Test
    void aFrameThatDoesNotSuitTheWindowIsNamed() {
        assertThatThrownBy(() -> WindowFrame.range(0, -UNBOUNDED)).hasMessageContaining("UNBOUNDED takes no sign");
        assertThatThrownBy(() -> WindowFrame.rows(6, 0))
                .hasMessageContaining("An end before the current row is negative");
        assertThatThrownBy(() -> WindowFrame.range(Period.ofMonths(-1), 0)).hasMessageContaining("P-1M");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            BiConsumer<WindowFrame, SortKey[]> run = (frame, keys) -> f.rows(f.frame(SCHEMA, ROWS)
                    .window(Window.partitionBy().orderBy(keys), sliding(Aggregate.sum("x"), frame)));
            assertThatThrownBy(() -> run.accept(
                            WindowFrame.range(-6, 0), new SortKey[] {col("ts").asc()}))
                    .hasMessageContainingAll("sliding(sum(x), range(-6, 0))", "give a Duration");
            assertThatThrownBy(
                            () -> run.accept(WindowFrame.range(Duration.ofDays(-1), 0), new SortKey[] {col("s").asc()}))
                    .hasMessageContaining("a range of elapsed time needs");
            assertThatThrownBy(
                            () -> run.accept(WindowFrame.range(-6, 0), new SortKey[] {col("k").asc(), col("x").asc()}))
                    .hasMessageContaining("needs one sort key, but the window has 2");
        }
    }
}
