package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.grouping;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** What the random plans of {@link SqlSteps} and {@link RandomSteps} do not reach. */
class ReshapingTest {
    private static final Expr N = col("n");
    private static final Schema SALES = schema(field("shop", STRING), field("item", STRING), field("sold", INT64));
    private static final List<List<Object>> ROWS = List.of(
            row("a", "tea", 1L),
            row("a", "tea", 2L),
            row("a", "café", 4L),
            row("b", "tea", null),
            row("c", null, 8L),
            row(null, "milk", 16L));
    private static final Field NESTED =
            Types.struct("nested", true, List.of(field("text", STRING), listOf("numbers", INT64)));

    private static List<String> names(Frame frame) {
        return frame.schema().block().getFields().stream().map(Field::getName).toList();
    }

    private static String physical(Frame frame) {
        return frame.explain().block().split("Physical plan")[1];
    }

    private static Object nested(long n) {
        return n % 7 == 0 ? null : row("é" + n, n % 5 == 0 ? null : row(n, null));
    }

    @OnBothBackends
    void pivotsAndSubtotalsMatchDuckDbsOwn(BackendKind kind) throws SQLException {
        try (Fixture f = Fixture.open(kind);
                DuckDb duckDb = new DuckDb()) {
            duckDb.create("sales", SALES, ROWS);
            Frame sales = f.frame(SALES, ROWS);
            Frame named = sales.groupBy("shop")
                    .pivot("item", "tea", "rice")
                    .aggregate(count(), Aggregate.max("sold").as("most"));
            assertThat(names(named)).containsExactly("shop", "tea_count", "tea_most", "rice_count", "rice_most");
            assertThat(f.rows(named))
                    .containsExactlyInAnyOrderElementsOf(duckDb.rows(
                            "PIVOT sales ON item IN ('tea', 'rice') USING count(*), max(sold) GROUP BY shop"));

            Frame found = sales.groupBy("shop").pivot(f.rig.gpu, "item").block().aggregate(Aggregate.median("sold"));
            duckDb.execute("CREATE TABLE found AS PIVOT sales ON item USING median(sold) GROUP BY shop");
            assertThat(names(found)).containsExactly("shop", "café", "milk", "tea");
            assertThat(f.rows(found)).containsExactlyInAnyOrderElementsOf(duckDb.rows("FROM found"));

            for (String condition : List.of("true", "false")) {
                Frame some = sales.filter(Expr.lit(Boolean.valueOf(condition)));
                assertThat(f.rows(some.cube("shop", "item")
                                .aggregate(grouping("item", "shop"), count(), Aggregate.median("sold"))))
                        .containsExactlyInAnyOrderElementsOf(duckDb.rows(
                                "SELECT shop, item, GROUPING(item, shop), count(*), median(sold) FROM sales WHERE "
                                        + condition + " GROUP BY CUBE (shop, item)"));
            }
        }
    }

    @OnBothBackends
    void aCellCanBeAList(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.frame(SALES, ROWS)
                            .groupBy("shop")
                            .pivot("item", "café", null)
                            .aggregate(Aggregate.collectList("sold"))))
                    .containsExactlyInAnyOrder(
                            row("a", List.of(4L), null),
                            row("b", null, null),
                            row("c", null, List.of(8L)),
                            row(null, null, null));
        }
    }

    @Test
    void aValueThatIsNotPivotedCannotOverflow() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame sales = f.frame(SALES, List.of(row("a", "x", Long.MAX_VALUE), row("a", "x", 1L), row("a", "y", 1L)));
            assertThat(f.rows(sales.groupBy("shop").pivot("item", "y").aggregate(sum("sold"))))
                    .containsExactly(row("a", 1L));
            assertThatThrownBy(() ->
                            f.rows(sales.groupBy("shop").pivot("item", "x").aggregate(sum("sold"))))
                    .hasMessageContaining("Overflow in sum(sold)");
        }
    }

    @Test
    void aPivotFindsValuesUpToItsLimit() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame.Grouped all = f.numbers(1000, 1000).groupBy(new String[0]);
            assertThat(f.rows(all.pivot(f.rig.gpu, "n").block().aggregate(sum(N))))
                    .containsExactly(
                            LongStream.range(0, 1000).<Object>mapToObj(n -> n).toList());
            assertThatThrownBy(() -> f.numbers(1001, 1001)
                            .groupBy("n")
                            .pivot(f.rig.gpu, "n")
                            .block())
                    .hasMessageStartingWith("In groupBy(...).pivot: Column \"n\" has more than 1000 values.");
            Pivot none = f.column(STRING, (Object) null)
                    .groupBy("x")
                    .pivot(f.rig.gpu, "x")
                    .block();
            assertThat(f.rows(none.aggregate(count()))).containsExactly(row((Object) null));
            assertThatThrownBy(() -> all.pivot(f.rig.gpu, "q").block())
                    .hasMessageStartingWith("In groupBy(...).pivot: There is no column \"q\".");
        }
    }

    @Test
    void aPivotNamesInstantsOnTheClockOfTheirZone() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Expr day = N.fromEpoch(ChronoUnit.DAYS)
                    .atZone(ZoneId.of("Europe/Berlin"))
                    .truncate(ChronoUnit.DAYS);
            Frame days = f.numbers(2, 2)
                    .with(day.as("day"))
                    .groupBy(new String[0])
                    .pivot(f.rig.gpu, "day")
                    .block()
                    .aggregate(sum(N));
            assertThat(names(days)).containsExactly("1970-01-01T00:00+01:00", "1970-01-02T00:00+01:00");
            assertThat(f.rows(days)).containsExactly(row(0L, 1L));
        }
    }

    @Test
    void subtotalsAreRolledUpFromTheFinestGroups() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame totals = f.numbers(1000, 100)
                    .rollup(N.mod(2).as("a"), N.mod(4).as("b"))
                    .aggregate(sum(N));
            assertThat(f.rows(totals))
                    .hasSize(7)
                    .contains(row(1L, 3L, 125_250L), row(0L, null, 249_500L), row(null, null, 499_500L));
            assertThat(f.profile().operators())
                    .filteredOn(operator -> operator.description().startsWith("Expand"))
                    .extracting(Profile.Entry::rowCount)
                    .containsExactly(3 * 4L);
        }
    }

    @Test
    void aPageOfASortIsATop() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame page = f.numbers(1000, 100)
                    .sort(N.desc())
                    .offset(20)
                    .with(N.as("m"))
                    .offset(5)
                    .limit(2);
            assertThat(physical(page)).contains("Top 27 by").doesNotContain("Sort by");
            assertThat(f.rows(page)).containsExactly(row(974L, 974L), row(973L, 973L));
            assertThat(f.rows(f.numbers(Integer.MAX_VALUE, 100).offset(250).limit(1)))
                    .containsExactly(row(250L));
        }
    }

    @OnBothBackends
    void setStepsAndUnpivotBringColumnsToACommonType(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame narrow = f.column(INT32, 1L, 1L, 1L, null, null, 2L);
            Frame wide = f.column(INT64, 1L, null, null, null, 1L << 40);
            assertThat(f.rows(narrow.exceptAll(wide))).containsExactlyInAnyOrder(row(1L), row(1L), row(2L));
            assertThat(f.rows(wide.except(narrow))).containsExactly(row(1L << 40));
            Frame both = f.frame(schema(field("a", INT32), field("b", INT64)), List.of(row(1L, 1L << 40)));
            assertThat(f.rows(both.unpivot("name", "value", "a", "b")))
                    .containsExactlyInAnyOrder(row("a", 1L), row("b", 1L << 40));
        }
    }

    @OnBothBackends
    void distinctOnCarriesNestedColumnsThroughASpill(BackendKind kind) {
        List<List<Object>> rows = LongStream.range(0, 3000)
                .mapToObj(n -> row(n % 1200, n, nested(n)))
                .toList();
        try (Fixture f = Fixture.tiny(kind, 128 * 1024, backend -> backend)) {
            Schema schema = schema(field("k", INT64), field("n", INT64), NESTED);
            Frame frame = Frame.from(f.rig.tables(schema, rows, 100), schema);
            assertThat(f.rows(frame.distinctOn(List.of("k"), N.desc())))
                    .containsExactlyInAnyOrderElementsOf(rows.subList(1800, 3000));
            assertThat(f.strategy("DistinctOn")).contains("partitioned");
            List<List<Object>> any = f.rows(frame.distinctOn("k"));
            assertThat(any)
                    .isSubsetOf(rows)
                    .hasSize(1200)
                    .map(row -> row.get(0))
                    .doesNotHaveDuplicates();
        }
    }

    @OnBothBackends
    void oneKeyOfAnAsOfJoinCanOutgrowTheDevice(BackendKind kind) {
        int rows = 12_000;
        // The right side has a long gap, so that whole tables lie between a row and its match.
        List<List<Object>> right = LongStream.range(0, rows)
                .filter(n -> n % 4 == 3 && (n < 4000 || n > 8000))
                .mapToObj(n -> row(1L, n, nested(n)))
                .toList();
        try (Fixture f = Fixture.tiny(kind, 128 * 1024, backend -> backend)) {
            Schema schema = schema(field("k", INT64), field("n", INT64), NESTED);
            Frame joined = f.numbers(rows, 500)
                    .with(Expr.lit(1).as("k"))
                    .asOfJoin(
                            Frame.from(f.rig.tables(schema, right, 100), schema),
                            JoinType.LEFT,
                            AsOf.backward("n").by("k"));
            assertThat(f.rows(joined.sort(N.asc())))
                    .isEqualTo(IntStream.range(0, rows)
                            .mapToObj(n -> row(
                                    (long) n,
                                    1L,
                                    n < 3 ? null : nested(n >= 4000 && n < 8003 ? 3999 : (n - 3) / 4 * 4 + 3)))
                            .toList());
            assertThat(f.rig.gpu.stats().spilledBytes()).isPositive();
            assertThat(joined.schema().block().getFields())
                    .extracting(Field::isNullable)
                    .containsExactly(false, true, true);
        }
    }

    @OnBothBackends
    void aToleranceHoldsAtTheEndsOfInt64(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame left = f.column(INT64, Long.MIN_VALUE, Long.MIN_VALUE + 2, Long.MIN_VALUE + 3, Long.MAX_VALUE);
            Frame right = f.column(INT64, Long.MIN_VALUE).prefix("r");
            assertThat(f.values(
                            left.asOfJoin(
                                    right,
                                    JoinType.INNER,
                                    AsOf.backward("x", "rx").within(2)),
                            col("x")))
                    .containsExactlyInAnyOrder(Long.MIN_VALUE, Long.MIN_VALUE + 2);
        }
    }
}
