package dev.reactorgpu.ops;

import static dev.reactorgpu.testing.Fields.field;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Fields;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Computes aggregates in one call, and their SQL in DuckDB on the same seeded rows, and compares the values. */
final class AggregateComparison {
    static final Schema SCHEMA = Fields.schema(
            field("id", Fields.INT64),
            field("g", Fields.INT32),
            field("i", Fields.INT32),
            field("big", Fields.INT64),
            field("u", new ArrowType.Int(64, false)),
            field("d", Types.decimal(9, 2)),
            field("wide", Types.decimal(38, 4)),
            field("x", Fields.FLOAT64),
            field("y", Fields.FLOAT64),
            field("f", Fields.FLOAT64),
            field("s", Fields.STRING),
            field("b", ArrowType.Bool.INSTANCE),
            field("day", Fields.DATE),
            field("ts", Fields.MICROS),
            Fields.listOf("l", Fields.INT32));

    /** About 1e-9 of a value, for sums of floats in another order. */
    private static final int NEAR = 1 << 22;

    private static final BigDecimal WIDEST = new BigDecimal("9".repeat(34) + ".9999");

    private record Pair(Aggregate aggregate, String sql, int ulps) {}

    private static final List<List<Object>> ROWS = rows();

    private final DuckDb duckDb;
    private final List<Pair> pairs = new ArrayList<>();

    /** Takes what {@link #database} gave. */
    AggregateComparison(DuckDb duckDb) {
        this.duckDb = duckDb;
    }

    static DuckDb database() throws SQLException {
        DuckDb duckDb = new DuckDb();
        duckDb.create("input", SCHEMA, ROWS);
        return duckDb;
    }

    /** Half of the rows are in group 0. The others are in groups of one, two or more rows, one of which has only nulls. */
    private static List<List<Object>> rows() {
        Random random = new Random(18);
        List<List<Object>> rows = new ArrayList<>();
        for (long id = 0; id < 600; id++) {
            Long group =
                    id % 2 == 0 ? (Long) 0L : id % 41 == 0 ? null : (Long) (long) Math.pow(150, random.nextDouble());
            double x = random.nextGaussian();
            List<Object> row = new ArrayList<>(Arrays.asList(
                    id,
                    group,
                    random.nextLong(-9, 40),
                    pick(random, Long.MIN_VALUE, Long.MAX_VALUE, 0L, random.nextLong(), random.nextLong()),
                    pick(random, -1L, 0L, 7L, random.nextLong()),
                    BigDecimal.valueOf(random.nextLong(-999, 999), 2),
                    pick(random, WIDEST, WIDEST.negate(), BigDecimal.valueOf(random.nextLong(), 4)),
                    100 + x,
                    x * 3 + random.nextDouble(),
                    pick(
                            random,
                            Double.NaN,
                            Double.NEGATIVE_INFINITY,
                            Double.MAX_VALUE,
                            Double.MIN_VALUE,
                            0.0,
                            x,
                            x,
                            -x),
                    pick(random, "", "a", "a\0", "a\0b", "é", "東京", "😀", "\uFFFC", "Zürich " + random.nextInt(9)),
                    random.nextInt(4) > 0,
                    random.nextLong(-400, 400),
                    random.nextLong(-1L << 40, 1L << 40),
                    Arrays.asList(id, null).subList(0, random.nextInt(3))));
            for (int i = 2; i < row.size(); i++) {
                if (random.nextInt(6) == 0 || Objects.equals(group, 3L)) {
                    row.set(i, null);
                }
            }
            rows.add(row);
        }
        return rows;
    }

    private static Object pick(Random random, Object... choices) {
        return choices[random.nextInt(choices.length)];
    }

    AggregateComparison same(Aggregate aggregate, String sql) {
        pairs.add(new Pair(aggregate, sql, 0));
        return this;
    }

    AggregateComparison near(Aggregate aggregate, String sql) {
        pairs.add(new Pair(aggregate, sql, NEAR));
        return this;
    }

    /** By groups, as one group and of no rows. */
    void check(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame input = Frame.from(f.rig.tables(SCHEMA, ROWS, 250), SCHEMA);
            compare(f, grouped(input), "", " GROUP BY g ORDER BY g");
            compare(f, input.aggregate(aggregates()), "", "");
            compare(f, input.limit(0).aggregate(aggregates()), "", " WHERE false");
        }
    }

    void checkWhileSpilling(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 64 << 10, backend -> backend)) {
            compare(f, grouped(Frame.from(f.rig.tables(SCHEMA, ROWS, 40), SCHEMA)), "", " GROUP BY g ORDER BY g");
            assertThat(f.strategy("Aggregate") + f.strategy("Sort")).containsAnyOf("partitioned", "external");
        }
    }

    void checkInWindow(BackendKind kind, Function<Aggregate, WindowFunction> function, String frame) {
        try (Fixture f = Fixture.open(kind)) {
            Frame windowed = Frame.from(f.rig.tables(SCHEMA, ROWS, 250), SCHEMA)
                    .window(
                            Window.partitionBy("g").orderBy(Expr.col("id").asc()),
                            Stream.of(aggregates()).map(function).toArray(WindowFunction[]::new));
            compare(f, windowed.sort(Expr.col("id").asc()), " OVER (PARTITION BY g " + frame + ")", " ORDER BY id");
        }
    }

    private Frame grouped(Frame input) {
        return input.groupBy("g").aggregate(aggregates()).sort(Expr.col("g").asc());
    }

    private Aggregate[] aggregates() {
        return IntStream.range(0, pairs.size())
                .mapToObj(i -> pairs.get(i).aggregate.as("c" + i))
                .toArray(Aggregate[]::new);
    }

    private void compare(Fixture f, Frame frame, String over, String rest) {
        Frame results = frame.select(IntStream.range(0, pairs.size())
                .mapToObj(i -> Expr.col("c" + i))
                .toArray(Expr[]::new));
        List<Field> fields = results.schema().block().getFields();
        List<List<Object>> actual = f.rows(results);
        List<List<Object>> expected = duckDb.rows(IntStream.range(0, pairs.size())
                .mapToObj(i -> DuckDbComparison.stored("(" + pairs.get(i).sql + over + ")", fields.get(i)))
                .collect(Collectors.joining(", ", "SELECT ", " FROM input" + rest)));

        assertThat(actual).hasSameSizeAs(expected);
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < pairs.size(); i++) {
            Pair pair = pairs.get(i);
            int column = i;
            IntStream.range(0, actual.size())
                    .filter(row -> !DuckDbComparison.agree(
                            actual.get(row).get(column), expected.get(row).get(column), pair.ulps))
                    .findFirst()
                    .ifPresent(row -> differences.add(
                            pair.aggregate + " gives " + actual.get(row).get(column) + " and " + pair.sql + over + rest
                                    + " gives " + expected.get(row).get(column) + " in row " + row));
        }
        assertThat(differences)
                .withFailMessage(() -> String.join("\n", differences))
                .isEmpty();
    }
}
