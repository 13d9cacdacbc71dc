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
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class StepErrorsTest {
    private static final Schema SCHEMA = schema(field("k", INT64), field("s", STRING), listOf("l", INT64));
    private static final Frame ROWS = Frame.from(Flux.empty(), SCHEMA);
    private static final ArrowFunction SAME = (input, step) -> input;

    private static Frame of(Field... fields) {
        return Frame.from(Flux.empty(), schema(fields));
    }

    private static String failure(Frame frame) {
        // The steps around the wrong one must not take the blame.
        return assertThatThrownBy(() -> frame.limit(1).distinct().schema().block())
                .isInstanceOf(GpuException.class)
                .actual()
                .getMessage();
    }

    @Test
    void aWrongColumnNamesTheStepAndOnlyTheUsersColumns() {
        Frame rows = ROWS.filter(col("k").gt(ROWS.aggregate(sum("k")).scalar()));
        Expr q = col("q");
        List.of(
                        entry("filter", rows.filter(q)),
                        entry("select", rows.select(q)),
                        entry("with", rows.with(q)),
                        entry("drop", rows.drop("q")),
                        entry("drop", rows.filter(rows.drop("q").scalar())),
                        entry("rename", rows.rename("q", "r")),
                        entry("explode", rows.explode("q")),
                        entry("repartition", rows.repartition(2, "q")),
                        entry("sort", rows.sort(q.asc())),
                        entry("top", rows.top(1, q.asc())),
                        entry("aggregate", rows.aggregate(sum(q))),
                        entry("groupBy(...).aggregate", rows.groupBy(q).aggregate(count())),
                        entry("groupBy(...).aggregate", rows.groupBy("k").aggregate(Aggregate.countDistinct(q))),
                        entry("groupBy(...).mapGroups", rows.groupBy(q).mapGroups(SCHEMA, () -> SAME)),
                        entry(
                                "groupBy(...).pivot(...).aggregate",
                                rows.groupBy("k").pivot("q", 1).aggregate(count())),
                        entry("rollup(...).aggregate", rows.rollup(q).aggregate(count())),
                        entry("cube(...).aggregate", rows.cube("k").aggregate(sum(q))),
                        entry(
                                "groupingSets(...).aggregate",
                                rows.groupingSets(List.of(List.of("q"))).aggregate()),
                        entry("unpivot", rows.unpivot("name", "value", "q")),
                        entry("distinctOn", rows.distinctOn("q")),
                        entry("distinctOn", rows.distinctOn(List.of("k"), q.asc())),
                        entry("sample", rows.sample(0.5, 1, "q")),
                        entry("split", rows.split(new double[] {1}, 1, "q").get(0)),
                        entry("window", rows.window(Window.partitionBy("q"), WindowFunction.rowNumber())),
                        entry("join", rows.join(rows, JoinType.SEMI, JoinOn.on("q"))),
                        entry("asOfJoin", rows.asOfJoin(rows, JoinType.LEFT, AsOf.backward("k", "q"))))
                .forEach(wrong -> assertThat(failure(wrong.getValue()))
                        .isEqualTo("In " + wrong.getKey() + ": There is no column \"q\". The columns are [k, s, l]."));
    }

    @Test
    void otherMistakesNameTheStepToo() {
        List.of(
                        entry(
                                ROWS.distinct(),
                                "In distinct: Cannot compute l: l is list<int64>, which cannot be a key."),
                        entry(
                                ROWS.exceptAll(ROWS),
                                "In exceptAll: Cannot compute l: l is list<int64>, which cannot be a key."),
                        entry(ROWS.crossJoin(ROWS), "In crossJoin: Column \"k\" is on both sides"),
                        entry(
                                ROWS.asOfJoin(ROWS, JoinType.LEFT, AsOf.backward("k")),
                                "In asOfJoin: Column \"s\" is on both sides"),
                        entry(
                                ROWS.asOfJoin(
                                        ROWS.prefix("r"),
                                        JoinType.LEFT,
                                        AsOf.backward("s", "rs").within(1)),
                                "In asOfJoin: Cannot compute the distance from s to rs: s is string"),
                        entry(
                                ROWS.sample(0.5, 1),
                                "In sample: Column \"l\" is list<int64>, by which rows cannot be told apart."),
                        entry(
                                ROWS.unpivot("n", "v", "k", "s"),
                                "k is int64 and s is string, which have no common type"),
                        entry(ROWS.unpivot("n", "v", "k", "k"), "In unpivot: Column \"k\" is named twice."),
                        entry(ROWS.unpivot("s", "v", "k"), "In unpivot: Column \"s\" would appear twice."),
                        entry(ROWS.groupBy("k").pivot("s", "k").aggregate(count()), "Column \"k\" would appear twice."),
                        entry(
                                ROWS.groupBy("k").pivot("s", 1).aggregate(count()),
                                "(s = 1): s is string and 1 is int32"),
                        entry(
                                ROWS.rollup("k").aggregate(grouping("s")),
                                "grouping(s): \"s\" is not one of the keys [k]."),
                        entry(ROWS.groupBy("k").aggregate(grouping("k")), "it needs rollup, cube or groupingSets"),
                        entry(
                                ROWS.filter(col("s").eq(ROWS.aggregate(sum("k")).scalar())),
                                "s is string and (subplan) is int64"))
                .forEach(wrong -> assertThat(failure(wrong.getKey()))
                        .contains(wrong.getValue())
                        .doesNotContain("$"));
    }

    @Test
    void anOperatorGoesByItsOwnName() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Map.of("project", Relational.project(col("q")), "aggregate", Relational.aggregate(List.of("q")))
                    .forEach((name, operator) -> assertThatThrownBy(() ->
                                    f.rig.rows(f.rig.tables(SCHEMA, List.of(row(1L, "a", null)), 1)
                                            .transform(operator)))
                            .hasMessageStartingWith("In " + name + ": There is no column \"q\"."));
        }
    }

    @Test
    void framesThatDoNotFitTogetherNameOnlyTheColumnsThatDiffer() {
        Frame first = of(field("same", INT64), field("wider", INT32), field("a", INT64), field("b", INT64));
        Frame second = of(field("c", INT64), field("b", STRING), field("wider", INT64), field("same", INT64));
        String need = ": The frames need the same columns, with types that fit together, but ";
        assertThat(failure(first.intersect(second)))
                .isEqualTo("In intersect" + need + "\"a\" is only in the first frame; "
                        + "\"b\" is int64 in the first frame and string in the second; \"c\" is only in the second.");
        assertThat(failure(first.union(first).union(first.drop("a"))))
                .isEqualTo("In union" + need + "\"a\" is only in the earlier frames.");
        Frame wide =
                of(IntStream.range(0, 500).mapToObj(i -> field("c" + i, INT64)).toArray(Field[]::new));
        assertThat(failure(wide.except(wide.select("c0"))))
                .endsWith("\"c10\" is only in the first frame; and 489 more.");
    }

    @Test
    void aTableThatDoesNotFitItsSchemaNamesOnlyTheColumnsThatDiffer() {
        Field k = field("k", INT64);
        Field s = field("s", STRING);
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Map.of(
                            schema(k, field("s", INT32)), "\"s\" is string instead of int32",
                            schema(k, field("t", STRING)), "\"s\" is not expected; \"t\" is missing",
                            schema(s, k), "\"k\" is column 1, where \"s\" is expected",
                            schema(k, Types.nullable(s, false)), "\"s\" is nullable instead of not null")
                    .forEach((declared, difference) -> assertThatThrownBy(() ->
                                    f.rows(Frame.from(f.rig.tables(schema(k, s), List.of(row(1L, "a")), 1), declared)))
                            .hasMessage("A frame's flux gave a table with other columns than expected: " + difference
                                    + "."));
        }
    }

    @Test
    void argumentsPastTheirLimitsAreRefusedAtOnce() {
        Frame.Grouped grouped = ROWS.groupBy("s");
        List.<Map.Entry<ThrowingCallable, String>>of(
                        entry(() -> ROWS.offset(-1), "An offset cannot be negative"),
                        entry(() -> ROWS.sample(Double.NaN, 1), "from 0 to 1"),
                        entry(() -> ROWS.sample(1.5, 1), "from 0 to 1"),
                        entry(() -> ROWS.split(new double[] {2, -1}, 1), "[2.0, -1.0]"),
                        entry(() -> ROWS.split(new double[] {0}, 1), "sum above 0"),
                        entry(() -> ROWS.distinctOn(), "at least one key"),
                        entry(() -> ROWS.unpivot("n", "v"), "at least one column"),
                        entry(() -> ROWS.cube(Collections.nCopies(40, "k").toArray(String[]::new)), "at most 12 keys"),
                        entry(() -> ROWS.groupingSets(List.of()), "from 1 to 4096"),
                        entry(() -> grouped.pivot("k", col("s")), "plain values"),
                        entry(
                                () -> grouped.pivot(
                                                "k",
                                                IntStream.range(0, 501).boxed().toList())
                                        .aggregate(count(), sum("k")),
                                "at most 1000 columns, but these would be 1002"),
                        entry(() -> ROWS.asOfJoin(ROWS, JoinType.FULL, AsOf.backward("k")), "INNER or LEFT"),
                        entry(() -> AsOf.backward("k").within(-1), "not negative"),
                        entry(() -> AsOf.backward("k").within(Duration.ofSeconds(-1)), "not negative"))
                .forEach(wrong -> assertThatIllegalArgumentException()
                        .isThrownBy(wrong.getKey())
                        .withMessageContaining(wrong.getValue()));
    }
}
