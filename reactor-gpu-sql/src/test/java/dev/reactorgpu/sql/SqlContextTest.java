package dev.reactorgpu.sql;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.Relational;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class SqlContextTest {
    record Sale(String shop, long amount) {}

    private static final List<Sale> SALES =
            List.of(new Sale("north", 9), new Sale("south", 500), new Sale("north", 200));

    private final SqlContext sql = SqlContext.create();

    private static Frame sales(Rig rig) {
        return Frame.from(Flux.defer(() -> Flux.just(rig.gpu.fromRecords(Sale.class, SALES))));
    }

    private static List<String> rows(Rig rig, Frame frame) {
        return Oracle.rows(frame.toFlux(rig.gpu));
    }

    @OnBothBackends
    void framesAndQueriesMixInBothDirections(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            sql.register("large", sales(rig).filter(col("amount").gt(10)));
            Frame doubled = sql.query("SELECT shop, amount * ? AS twice FROM large", 2);
            sql.register("totals", doubled.aggregate(Aggregate.sum("twice").as("total")));
            assertThat(rows(rig, sql.query("SELECT total, (SELECT count(*) FROM large) FROM totals")))
                    .containsExactly("[1400, 2]");
        }
    }

    @Test
    void columnsKeepTheSpellingOfTheirAliasOrTheirTable() {
        Frame frame = sql.query(
                "SELECT NAME, Name AS nAmE, \"name\", (1 + 2) * LEN(name), 1 AS x, 2 AS x, 3 AS x_1 FROM (SELECT 'a' AS name)");
        assertThat(frame.schema().block().getFields())
                .extracting(Field::getName)
                .containsExactly("name", "nAmE", "name_1", "(1 + 2) * LEN(name)", "x", "x_2", "x_1");
    }

    @Test
    void aNoBreakSpaceSeparatesWordsUnlessItIsQuoted() {
        Frame frame = sql.query("SELECT~1 AS~a,~'x~y'~AS~\"b~c\"~WHERE~'~'~<>~' '".replace('~', '\u00a0'));
        assertThat(frame.schema().block().getFields())
                .extracting(Field::getName)
                .containsExactly("a", "b\u00a0c");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(Oracle.rows(frame.toFlux(rig.gpu)))
                    .singleElement()
                    .asString()
                    .contains("x\u00a0y");
        }
    }

    @Test
    void parametersStayValues() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            sql.register("sales", sales(rig));
            String hostile = "x' OR '1' = '1; --";
            assertThat(rows(rig, sql.query("SELECT ?, count(*) FROM sales WHERE shop = ?", hostile, hostile)))
                    .containsExactly("['" + hostile + "', 0]");
            assertThat(rows(
                            rig,
                            sql.query(
                                    "SELECT $2, '?' FROM sales WHERE shop LIKE $1 ORDER BY amount LIMIT $3",
                                    "n%",
                                    null,
                                    1)))
                    .containsExactly("[null, '?']");
            assertThat(rows(
                            rig,
                            sql.query(
                                    "SELECT :day + 1, $day, norm(:v)",
                                    Map.of("day", LocalDate.of(2024, 2, 28), "v", new float[] {3, 4}))))
                    .containsExactly("[2024-02-29, 2024-02-28, 5]");
            assertThatThrownBy(() -> rows(rig, sql.query("SELECT ?", new Object())))
                    .isInstanceOf(SqlException.class)
                    .hasMessageContaining("Parameter \"1\" has a bad value");
            assertThatThrownBy(() -> rows(rig, sql.query("SELECT :a", Map.of("b", 1))))
                    .hasMessageContaining("has the parameters [a], but there are values for [b]");
        }
    }

    @OnBothBackends
    void aKeptPlanServesOtherValuesAndFollowsItsTables(BackendKind kind) {
        String query = "SELECT count(*), max(?) FROM sales WHERE amount >= ? AND shop LIKE ? AND DATE '2024-01-01' < ?";
        try (Rig rig = Rig.open(kind);
                FrameCache cache = sales(rig).cache(rig.gpu, "sales")) {
            sql.register("sales", cache);
            Frame earlier = sql.query(query, "a", 0, "%", "2025-01-01");
            assertThat(rows(rig, earlier)).containsExactly("[3, 'a']");
            assertThat(rows(rig, sql.query(query, "b", "100", "%", "2025-01-01")))
                    .containsExactly("[2, 'b']");
            assertThat(rows(rig, sql.query(query, "c", 100, "n%", "2024-1-2"))).containsExactly("[1, 'c']");
            assertThat(rows(rig, sql.query(query, "d", 0, "%", "2023-01-01 12:00")))
                    .containsExactly("[0, null]");
            assertThat(rows(rig, sql.query(query, 1.5, 9.5, "%", "2025-01-01"))).containsExactly("[2, 1.5]");

            sql.register("SALES", cache.frame().limit(1));
            assertThat(sql.tableNames()).containsExactly("SALES");
            assertThat(rows(rig, sql.query(query, "a", 0, "%", "2025-01-01"))).containsExactly("[1, 'a']");
            assertThat(rows(rig, earlier)).containsExactly("[3, 'a']");
            assertThat(sql.unregister("Sales")).isTrue();
            assertThatThrownBy(() -> rows(rig, sql.query(query, "a", 0, "%", "")))
                    .hasMessageContaining("There is no table \"sales\"");
        }
    }

    @Test
    void eachRunHasItsOwnTime() {
        try (Rig rig = Rig.open(BackendKind.CPU);
                FrameCache cache = sales(rig).cache(rig.gpu, "sales")) {
            Frame now = sql.register("sales", cache).query("SELECT now() FROM sales LIMIT 1");
            List<String> first = rows(rig, now);
            Rig.await("the clock moves on", () -> !rows(rig, now).equals(first));
        }
    }

    @Test
    void pathsGoOnlyToTheApplicationsFunction() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            sql.allowPaths(path -> {
                if (!path.equals("it's/here")) {
                    throw new IllegalArgumentException(path + " is out of bounds.");
                }
                return sales(rig);
            });
            assertThat(
                            rows(
                                    rig,
                                    sql.query(
                                            "SELECT count(*) FROM 'it''s/here' a, 'it''s/here' JOIN (SELECT 1) ON 'x' IS DISTINCT FROM 'y'")))
                    .containsExactly("[9]");
            assertThatThrownBy(() -> rows(rig, sql.query("SELECT * FROM '/etc'")))
                    .hasMessageStartingWith("Line 1, column 15: /etc is out of bounds.");
        }
    }

    @Test
    void anErrorShowsItsLine() {
        SqlException error = catchThrowableOfType(
                SqlException.class,
                () -> sql.query("SELECT 1,\r\n\t2,\n  totl FROM (SELECT 1 AS total)")
                        .schema()
                        .block());
        assertThat(List.of(error.line(), error.column())).containsExactly(3, 3);
        assertThat(error).hasMessage("""
                Line 3, column 3: There is no column "totl". Did you mean "total"?
                  totl FROM (SELECT 1 AS total)
                  ^""");
    }

    @OnBothBackends
    void aScalarSubqueryFailsOnlyForARowThatGetsSeveralValues(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            sql.register("sales", sales(rig));
            String query =
                    "SELECT (SELECT amount FROM sales WHERE shop = wanted) FROM (VALUES (?), ('west')) v(wanted)";
            assertThat(rows(rig, sql.query(query, "south"))).containsExactlyInAnyOrder("[500]", "[null]");
            assertThatThrownBy(() -> rows(rig, sql.query(query, "north")))
                    .hasMessageContaining("used as a value gave 2 rows");
            assertThatThrownBy(() -> rows(rig, sql.query("SELECT (SELECT amount FROM sales)")))
                    .hasMessageContaining("row");
        }
    }

    @OnBothBackends
    void explainShowsThePlanAndAnalyzeRunsIt(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            sql.register("sales", sales(rig));
            assertThat(rows(rig, sql.query("EXPLAIN SELECT shop FROM sales WHERE amount > ?", 77))
                            .toString())
                    .contains("Logical plan", "Physical plan", "77");
            assertThat(rows(rig, sql.query("explain analyze SELECT DISTINCT shop FROM sales")))
                    .anyMatch(line -> line.matches("\\[' +2 .*Aggregate.*"));
            assertThatThrownBy(() -> rows(rig, sql.query("EXPLAIN SELECT nothing")))
                    .isInstanceOf(SqlException.class);
        }
    }

    @Test
    void anEndlessTableStreamsOrIsRefused() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> live = Flux.defer(() -> Flux.just(rig.gpu.fromRecords(Sale.class, SALES)))
                    .concatWith(Flux.never());
            sql.register("live", Frame.from(live.transform(GpuFlux.endless()))).register("sales", sales(rig));
            Frame streaming =
                    sql.query("SELECT amount FROM live WHERE shop IN (SELECT shop FROM sales WHERE amount > 400)");
            assertThat(streaming.toFlux(rig.gpu).as(GpuFlux.rows()).blockFirst().values())
                    .containsExactly(500L);
            assertThat(rows(rig, sql.query("SELECT count(*) FROM (SELECT * FROM live LIMIT 2)")))
                    .containsExactly("[2]");
            for (Frame waiting : List.of(
                    sql.query("SELECT count(*) FROM live"),
                    sql.query("SELECT * FROM live ORDER BY 1 LIMIT 1"),
                    sql.query("SELECT * FROM live a JOIN live b USING (shop)"),
                    sql.query("SELECT (SELECT count(*) FROM sales s WHERE s.amount < l.amount) FROM live l"),
                    streaming.distinct())) {
                assertThatThrownBy(() -> rows(rig, waiting)).hasMessageContaining("which is marked as endless");
            }
            assertThatThrownBy(() -> Oracle.rows(streaming.toFlux(rig.gpu).transform(Relational.distinct())))
                    .hasMessageContaining("which is marked as endless");
        }
    }

    @Test
    void aCancelledQueryLeavesNothing() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux<GpuTable> many = Flux.range(0, Integer.MAX_VALUE).map(i -> rig.gpu.fromRecords(Sale.class, SALES));
            AtomicInteger read = new AtomicInteger();
            sql.register(
                    "sales",
                    Frame.from(many.subscribeOn(Schedulers.boundedElastic())
                            .doOnNext(table -> read.incrementAndGet())
                            .doOnDiscard(GpuTable.class, GpuTable::close)));
            Disposable run = sql.query(
                            "EXPLAIN ANALYZE SELECT count(*) FROM sales a WHERE amount > (SELECT avg(amount) FROM sales WHERE shop < a.shop)")
                    .toFlux(rig.gpu)
                    .subscribe(GpuTable::close);
            Rig.await("it has read some tables", () -> read.get() > 20);
            run.dispose();
            rig.assertNothingIsHeld();
        }
    }

    private static String chain(int count, IntFunction<String> link, String separator) {
        return IntStream.range(0, count).mapToObj(link).collect(Collectors.joining(separator));
    }

    static Stream<Arguments> tooLarge() {
        return Stream.of(
                Arguments.of("1000000 characters", "SELECT '" + "x".repeat(1_000_000) + "'"),
                Arguments.of("100000 words", "SELECT 1 IN (" + "1, ".repeat(60_000) + "1)"),
                Arguments.of("nested 100 deep", "SELECT " + "(".repeat(101) + "1" + ")".repeat(101)),
                Arguments.of(
                        "nested 100 deep", "SELECT " + "CASE WHEN true THEN ".repeat(101) + "1" + " END".repeat(101)),
                Arguments.of("nested 500 deep", "SELECT " + "1 + ".repeat(600) + "1"),
                Arguments.of("operators in a row", "SELECT " + "1 + ".repeat(40_000) + "1"),
                Arguments.of("operators in a row", "SELECT " + "NOT ".repeat(40_000) + "true"),
                Arguments.of(
                        "nested 500 deep",
                        "WITH t0 AS (SELECT 1), " + chain(200, i -> "t" + (i + 1) + " AS (TABLE t" + i + ")", ", ")
                                + " TABLE t200"),
                Arguments.of(
                        "100000 operations",
                        "SELECT x AS a0, " + chain(40, i -> "a" + i + " + a" + i + " AS a" + (i + 1), ", ")
                                + " FROM (SELECT 1 AS x)"),
                Arguments.of(
                        "100000 operations",
                        "SELECT " + "nullif(".repeat(40) + "x" + ", 1)".repeat(40) + " FROM (SELECT 1 AS x)"),
                Arguments.of(
                        "4096 grouping sets",
                        "SELECT 1 FROM (SELECT 1 AS x) GROUP BY CUBE (" + chain(40, i -> "x + " + i, ", ") + ")"),
                Arguments.of("1000 tables", "SELECT 1 FROM " + chain(1_001, i -> "(SELECT 1) t" + i, ", ")),
                Arguments.of("1000 tables", "SELECT " + chain(1_001, i -> "(SELECT 1)", ", ")));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("tooLarge")
    void aQueryPastALimitIsRefused(String limit, String query) {
        assertThatThrownBy(() -> sql.query(query).explain().block())
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(limit);
    }

    static Stream<String> large() {
        return Stream.of(
                "SELECT " + "(".repeat(99) + "1" + ")".repeat(99),
                "SELECT x FROM " + "(SELECT x FROM ".repeat(98) + "(SELECT 1 AS x)" + ")".repeat(98),
                "SELECT " + "(SELECT ".repeat(50) + "x" + ")".repeat(50) + " FROM (SELECT 1 AS x)",
                "SELECT " + "coalesce(".repeat(99) + "x" + ", 2)".repeat(99) + " FROM (SELECT 1 AS x)",
                "SELECT " + "CASE WHEN true THEN ".repeat(99) + "1" + " END".repeat(99),
                "SELECT x" + " + 0".repeat(450) + " FROM (SELECT 1 AS x)",
                "SELECT x FROM (SELECT 1 AS x) WHERE x IN (" + chain(40_000, String::valueOf, ",") + ")",
                "SELECT x FROM (SELECT 1 AS x) WHERE " + chain(900, i -> "x = " + i, " OR "),
                "SELECT min(col0) FROM (VALUES " + chain(20_000, i -> "(" + (i + 1) + ")", ",") + ")",
                "SELECT t0.x FROM (SELECT 1 AS x) t0 "
                        + chain(100, i -> "JOIN (SELECT 1 AS x) t" + (i + 1) + " USING (x)", " "),
                chain(500, i -> "SELECT 1", " UNION "));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("large")
    void aQueryWithinTheLimitsRuns(String query) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(rows(rig, sql.query(query))).containsExactly("[1]");
        }
    }

    @Test
    void warmingUpPlansAQuery() {
        StepVerifier.create(SqlContext.warmUp()).verifyComplete();
    }
}
