package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.BOOL;
import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.FLOAT32;
import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.INT8;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Expr.coalesce;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.concat;
import static dev.reactorgpu.ops.Expr.list;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.struct;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.FLOAT16;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class NestedFunctionTest {
    private static final Expr X = col("x");
    private static final Expr I = col("i");
    private static final Expr S = col("s");
    private static final Field POINT = Types.struct("point", true, List.of(field("a", INT32), listOf("b", STRING)));

    private static final Schema SCHEMA = schema(
            field("i", INT64),
            field("j", INT8),
            field("s", STRING),
            field("f", FLOAT64),
            field("flag", BOOL),
            listOf("ints", INT32),
            listOf("more", INT32),
            listOf("texts", STRING),
            listOf("floats", FLOAT32),
            listOf("money", decimal(22, 2)),
            listOf("days", DATE),
            POINT,
            Types.list("points", true, POINT),
            Types.list("lists", true, listOf("inner", INT32)),
            Types.map("names", true, field("key", INT32), field("value", STRING)),
            Types.map("places", true, field("key", INT32), POINT));

    /** Random rows, with positions near the lists' ends and at the extremes. */
    private static List<List<Object>> rows() {
        Random random = new Random(8);
        List<Object> positions = row(
                null,
                0L,
                1L,
                2L,
                3L,
                4L,
                -1L,
                -2L,
                -3L,
                -4L,
                (1L << 32) + 1,
                (long) Integer.MIN_VALUE,
                1L - (1L << 32));
        List<List<Object>> rows = new ArrayList<>();
        for (List<Object> row : new RandomTables(8).rows(SCHEMA, 200)) {
            List<Object> changed = new ArrayList<>(row);
            changed.set(0, positions.get(random.nextInt(positions.size())));
            rows.add(changed);
        }
        return rows;
    }

    private static DuckDbComparison reading(List<List<Object>> rows) {
        DuckDbComparison comparison = new DuckDbComparison(SCHEMA, rows);
        for (String name : List.of("ints", "texts", "floats", "money", "days", "points", "lists")) {
            Expr list = col(name);
            comparison
                    .same(list.element(I), name + "[i]")
                    .same(list.element(-1), name + "[-1]")
                    .same(list.slice(I, col("j")), "list_slice(" + name + ", i, j)")
                    .same(list.slice(2, -1), name + "[2:-1]")
                    .same(
                            list.slice(2, 9).hasElement(list.element(1)),
                            "list_contains(" + name + "[2:9], " + name + "[1])")
                    .same(list.hasElement(list.element(I)), "list_contains(" + name + ", " + name + "[i])");
        }
        return comparison
                .same(col("ints").slice(-2, I), "list_slice(ints, -2, i)")
                .same(col("ints").hasElement(I), "list_contains(ints, i)")
                .same(col("ints").hasElement(col("f")), "list_contains(ints, f)")
                .same(col("ints").hasElement(new BigDecimal("1.4")), "list_contains(ints, 1.4)")
                .same(col("floats").hasElement(col("f")), "list_contains(floats, f)")
                .same(col("texts").hasElement("東京"), "list_contains(texts, '東京')")
                .same(col("texts").hasElement(S), "list_contains(texts, s)")
                .same(col("lists").hasElement(col("ints")), "list_contains(lists, ints)")
                .same(col("points").hasElement(col("point")), "list_contains(points, point)")
                .same(col("points").element(1).field("b").element(-1).length(), "length(points[1].b[-1])")
                .same(col("lists").element(2).size(), "len(lists[2])")
                .same(col("names").lookup(I), "names[i]")
                .same(col("names").lookup(1), "names[1]")
                .same(col("places").lookup(col("j")), "places[j]");
    }

    private static DuckDbComparison building(List<List<Object>> rows) {
        Expr flag = col("flag");
        Expr ints = col("ints");
        return new DuckDbComparison(SCHEMA, rows)
                .same(list(I, col("j"), null, 7), "[i, j, NULL, 7]")
                .same(list(S), "[s]")
                .same(list(S, "é", concat(S, "!")), "[s, 'é', s || '!']")
                .same(list(ints, null, col("more"), list(col("j"))), "[ints, NULL, more, [j]]")
                .same(list(col("points"), col("points").slice(2, 2)), "[points, points[2:2]]")
                .same(list(list(1), list(I, 2)).hasElement(list(I)), "list_contains([[1], [i, 2]], [i])")
                .same(list(1, 2).hasElement(I), "list_contains([1, 2], i)")
                .same(
                        list(struct(I, S), struct(col("j").as("i"), lit(null).as("s"))),
                        "[{i: i, s: s}, {i: j, s: NULL}]")
                .same(struct(I, S.as("t"), ints, col("point")), "{i: i, t: s, ints: ints, point: point}")
                .same(struct(struct(S).as("inner")).field("inner").field("s").isNull(), "s IS NULL")
                .same(list(col("names")).element(1).lookup(0), "names[0]")
                .same(when(flag, ints, col("more")), "CASE WHEN flag THEN ints ELSE more END")
                .same(when(flag, col("point"), null), "CASE WHEN flag THEN point END")
                .same(when(flag, col("names"), null).size(), "CASE WHEN flag THEN cardinality(names) END")
                .same(
                        when(flag, ints)
                                .when(I.gt(0), null)
                                .when(I.lt(0), ints.slice(1, 1))
                                .otherwise(list(col("j"))),
                        "CASE WHEN flag THEN ints WHEN i > 0 THEN NULL WHEN i < 0 THEN ints[1:1] ELSE [j] END")
                .same(coalesce(ints, col("more"), list(0)), "coalesce(ints, more, [0])")
                .same(coalesce(col("floats"), (Object) new float[] {1, 2}), "coalesce(floats, [1, 2])")
                .same(lit(new double[] {1, 2, 3}).slice(2, 3).element(I), "[2::DOUBLE, 3][i]")
                .same(list(3.0, 4.0).norm(), "5::DOUBLE");
    }

    @OnBothBackends
    void listsAndMapsAreReadAsInDuckDb(BackendKind kind) {
        reading(rows()).check(kind);
    }

    @OnBothBackends
    void listsAndStructsAreBuiltAndChosenAsInDuckDb(BackendKind kind) {
        building(rows()).check(kind);
    }

    /** On the device, such columns lack some of their buffers. */
    @OnBothBackends
    void aTableOfOnlyNullOrEmptyValuesIsNoSpecialCase(BackendKind kind) {
        List<Object> nulls = Collections.nCopies(SCHEMA.getFields().size(), null);
        List<Object> empty = new ArrayList<>(Collections.nCopies(nulls.size(), List.of()));
        Collections.copy(empty, row(1L, 1L, "", 0.0, true));
        empty.set(Types.indexOf(SCHEMA, "point"), row(null, row()));
        for (List<Object> row : List.of(nulls, empty)) {
            reading(List.of(row)).check(kind);
            building(List.of(row)).check(kind);
        }
    }

    @OnBothBackends
    void valuesOfEveryTypeSurviveBeingPackedAndUnpacked(BackendKind kind) {
        List<Field> fields = IntStream.range(0, RandomTables.SCALARS.size())
                .mapToObj(i -> field("c" + i, RandomTables.SCALARS.get(i)))
                .toList();
        Schema schema = new Schema(fields);
        List<List<Object>> rows = new RandomTables(9).rows(schema, 50);
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.frame(schema, rows)
                            .select(fields.stream()
                                    .map(field -> list(struct(col(field.getName())), lit(null))
                                            .slice(1, 1)
                                            .element(-1)
                                            .field(field.getName()))
                                    .toArray(Expr[]::new))))
                    .isEqualTo(rows);
        }
    }

    @OnBothBackends
    void aFaultInsideANestedValueCountsWhereTheValueIsNeeded(BackendKind kind) {
        Expr shares = list(X, lit(10).div(X));
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(INT64, 5L, 0L);
            for (Expr value : List.of(
                    shares, struct(shares.as("a")).field("a"), shares.element(1), when(X.lt(9), shares, null))) {
                assertThatThrownBy(() -> f.values(frame, value)).hasMessage("Division by zero in (10 / x).");
            }
            assertThat(f.values(frame, when(X.ne(0), shares, list(0)))).containsExactly(row(5L, 2L), row(0L));
        }
    }

    @Test
    void aChoiceMayHoldNullsWhereverOneOfItsValuesMay() {
        Schema schema = schema(Types.list("x", true, Field.notNullable("element", INT32)), listOf("y", INT32));
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame chosen =
                    f.frame(schema, List.of()).select(coalesce(X, col("y")).as("y"));
            assertThat(chosen.schema().block()).isEqualTo(schema(listOf("y", INT32)));
        }
    }

    @Test
    void wrongTypesAreNamed() {
        Expr deep = Stream.iterate(I, Expr::list)
                .skip(Types.MAX_DEPTH + 1)
                .findFirst()
                .orElseThrow();
        Map<Expr, String> wrong = Map.of(
                S.element(1),
                "s is string, but a list is needed",
                col("names").slice(1, 2),
                "names is map<int32,string>, but a list is needed",
                col("ints").lookup(1),
                "ints is list<int32>, but a map is needed",
                col("ints").hasElement("a"),
                "'a' is string, which cannot be compared with int32",
                col("floats").cast(FLOAT16).hasElement(lit(null)),
                "values of float16 cannot be compared",
                list(I, S),
                "i is int64 and s is string, which have no common type",
                list(col("ints"), list(I)),
                "there is no cast from list<int32> to list<int64>",
                struct(I, S.as("i")),
                "two fields are named \"i\"",
                deep,
                "nested more than 32 levels deep");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            wrong.forEach((value, message) -> assertThatThrownBy(() -> f.values(f.frame(SCHEMA, List.of()), value))
                    .hasMessageContaining(message));
        }
    }
}
