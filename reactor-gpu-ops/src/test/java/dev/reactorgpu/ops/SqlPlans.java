package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.SqlValue.integer;
import static dev.reactorgpu.ops.SqlValue.number;

import dev.reactorgpu.ops.SqlValue.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds one random plan, and runs each of its steps in DuckDB at once. So it knows the size of every step, and can choose
 * another if one gives too many rows, or none.
 */
final class SqlPlans {
    private static final int MOST_ROWS = 2000;
    private static final int MOST_COLUMNS = 10;

    private final Random random;
    private final DuckDb duckDb;
    private final List<SqlTable> sources;
    private final List<String> script = new ArrayList<>();
    private int names;

    record Ordering(List<SqlValue> values, SortKey[] keys, String sql) {}

    /** The result has the type of an aggregate's column, and its SQL. */
    record AggregateCall(Aggregate aggregate, SqlValue result) {}

    SqlPlans(int seed, DuckDb duckDb, List<SqlTable> sources) {
        // Neighbouring seeds would begin with much the same choices.
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.duckDb = duckDb;
        this.sources = sources;
    }

    /** The statements so far, with those of steps that were not chosen. */
    String script() {
        return String.join(";\n", script);
    }

    SqlTable plan(int depth) {
        if (depth == 0) {
            SqlTable source = pick(sources);
            return select(
                    source, Stream.concat(Stream.of(source.columns().get(0)), some(source.columns(), 7).stream()));
        }
        return after(plan(depth - 1), depth);
    }

    /** One of {@link SqlSteps#ALL}, at times with another step before or after it. */
    SqlTable reshaping(int step) {
        SqlTable reshaped = SqlSteps.ALL.get(step).apply(new SqlSteps(this, random), plan(random.nextInt(3) / 2));
        return random.nextBoolean() || reshaped.rows() > MOST_ROWS ? reshaped : after(reshaped, 1);
    }

    private SqlTable after(SqlTable input, int depth) {
        while (true) {
            SqlTable output = step(input, depth);
            if (output.rows() <= MOST_ROWS && (output.rows() > 0 || input.rows() == 0 || random.nextInt(6) == 0)) {
                return output.columns().size() > MOST_COLUMNS
                        ? keep(output, some(output.columns(), MOST_COLUMNS))
                        : output;
            }
        }
    }

    private SqlTable step(SqlTable input, int depth) {
        return switch (random.nextInt(16)) {
            case 0, 1 -> filter(input, over(input).value(Kind.BOOLEAN, 1 + random.nextInt(3)));
            case 2, 3, 4 -> project(input);
            case 5, 6, 7 -> join(input, other(input, depth));
            case 8, 9 -> aggregate(input);
            case 10 -> union(input, other(input, depth));
            case 11 -> random.nextBoolean() ? distinct(input) : explode(input);
            case 12 -> top(input);
            case 13, 14 -> window(input);
            default -> withScalar(input, other(input, depth));
        };
    }

    /** A second input, with names of its own. At times it shares the first one's plan. */
    SqlTable other(SqlTable first, int depth) {
        return random.nextInt(4) == 0
                ? select(first, first.columns().stream())
                : plan(random.nextInt(Math.min(depth, 2)));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> some(List<T> choices, int most) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, Math.min(most, shuffled.size()));
    }

    <T> List<T> upTo(int most, Supplier<T> next) {
        return Stream.generate(next).limit(1 + random.nextInt(most)).toList();
    }

    static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    static <T> String listed(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(", "));
    }

    static String[] namesOf(List<SqlValue> columns) {
        return columns.stream().map(SqlValue::sql).toArray(String[]::new);
    }

    SqlExpressions over(SqlTable table) {
        return new SqlExpressions(random, table.columns());
    }

    SqlValue newColumn(SqlValue value) {
        return value.asColumn("c" + names++);
    }

    SqlTable run(Frame frame, List<SqlValue> columns, String query) {
        String name = "t" + script.size();
        String statement =
                "CREATE OR REPLACE TABLE %s (%s) AS %s".formatted(name, listed(columns, SqlValue::sql), query);
        script.add(statement);
        duckDb.execute(statement);
        long rows = (Long) duckDb.rows("SELECT count(*) FROM " + name).get(0).get(0);
        return new SqlTable(frame, name, columns, rows);
    }

    private static Expr[] named(List<SqlValue> values, List<SqlValue> columns) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).expr().as(columns.get(i).sql()))
                .toArray(Expr[]::new);
    }

    private SqlTable select(SqlTable input, Stream<SqlValue> values) {
        List<SqlValue> list = values.toList();
        return select(input, list, list.stream().map(this::newColumn).toList());
    }

    private SqlTable select(SqlTable input, List<SqlValue> values, List<SqlValue> columns) {
        return run(
                input.frame().select(named(values, columns)),
                columns,
                "SELECT " + listed(values, SqlValue::sql) + " FROM " + input.name());
    }

    SqlTable keep(SqlTable input, List<SqlValue> columns) {
        return select(input, columns, columns);
    }

    /** Drops the columns that cannot be compared. */
    SqlTable onlyKeys(SqlTable input) {
        return input.keys().isEmpty()
                ? select(input, Stream.of(over(input).value(Kind.INTEGER, 1)))
                : keep(input, input.keys());
    }

    SqlTable filter(SqlTable input, SqlValue condition) {
        return run(
                input.frame().filter(condition.expr()),
                input.columns(),
                "FROM " + input.name() + " WHERE " + condition.sql());
    }

    private SqlTable project(SqlTable input) {
        SqlExpressions values = over(input);
        return with(
                input, upTo(5, () -> random.nextInt(8) == 0 ? values.inexact(1) : values.value(values.keyKind(), 3)));
    }

    SqlTable with(SqlTable input, List<SqlValue> values) {
        List<SqlValue> added = values.stream().map(this::newColumn).toList();
        return run(
                input.frame().with(named(values, added)),
                both(input.columns(), added),
                "SELECT *, " + listed(values, SqlValue::sql) + " FROM " + input.name());
    }

    private SqlTable explode(SqlTable input) {
        SqlValue list = input.columns().stream()
                .filter(column -> column.kind() == Kind.LIST)
                .findFirst()
                .orElse(null);
        if (list == null) {
            return distinct(input);
        }
        SqlValue element = new SqlValue(list.expr(), list.sql(), Kind.INTEGER, 0, list.bound());
        return run(
                input.frame().explode(list.sql()),
                input.columns().stream()
                        .map(column -> column.equals(list) ? element : column)
                        .toList(),
                "SELECT * REPLACE (unnest(%1$s) AS %1$s) FROM %2$s".formatted(list.sql(), input.name()));
    }

    private SqlTable distinct(SqlTable input) {
        SqlTable keys = onlyKeys(input);
        SqlTable few = keep(keys, some(keys.columns(), 1 + random.nextInt(4)));
        return run(few.frame().distinct(), few.columns(), "SELECT DISTINCT * FROM " + few.name());
    }

    private SqlTable union(SqlTable first, SqlTable second) {
        SqlTable keys = onlyKeys(first);
        List<SqlValue> left = new ArrayList<>();
        List<SqlValue> right = new ArrayList<>();
        List<SqlValue> columns = new ArrayList<>();
        for (SqlValue key : keys.columns()) {
            SqlValue a = new SqlExpressions(random, List.of(key)).value(key.kind(), 0);
            SqlValue b = over(second).value(key.kind(), random.nextInt(2));
            int scale = Math.max(a.scale(), b.scale());
            left.add(a.castTo(scale));
            right.add(b.castTo(scale));
            columns.add(newColumn(a.either(b, a.expr(), a.sql())));
        }
        SqlTable top = select(keys, left, columns);
        SqlTable bottom = select(second, right, columns);
        return run(
                top.frame().union(bottom.frame()), columns, "FROM " + top.name() + " UNION ALL FROM " + bottom.name());
    }

    private SqlTable join(SqlTable left, SqlTable right) {
        List<SqlValue> all = both(left.columns(), right.columns());
        boolean small = left.rows() * right.rows() <= 5 * MOST_ROWS;
        if (small && random.nextInt(8) == 0) {
            return run(left.frame().crossJoin(right.frame()), all, "FROM " + left.name() + ", " + right.name());
        }
        JoinOn on = null;
        List<String> conditions = new ArrayList<>();
        for (int keys = small && random.nextInt(5) == 0 ? 0 : 1 + random.nextInt(4) / 3; keys > 0; keys--) {
            Kind kind = random.nextBoolean() ? Kind.INTEGER : over(left).keyKind();
            SqlValue a = over(left).value(kind, random.nextInt(4) / 3);
            SqlValue b = over(right).value(kind, random.nextInt(4) / 3);
            on = on == null ? JoinOn.on(a.expr(), b.expr()) : on.and(a.expr(), b.expr());
            conditions.add(a.sql() + " = " + b.sql());
        }
        if (on == null || random.nextInt(3) == 0) {
            SqlValue extra = new SqlExpressions(random, all).value(Kind.BOOLEAN, 2);
            on = on == null ? JoinOn.on(extra.expr()) : on.where(extra.expr());
            conditions.add(extra.sql());
        }
        JoinType type = pick(List.of(JoinType.values()));
        Frame frame = left.frame().join(right.frame(), type, on);
        String condition = String.join(" AND ", conditions);
        if (type == JoinType.SEMI || type == JoinType.ANTI) {
            return run(
                    frame,
                    left.columns(),
                    "FROM %s WHERE rowid %s IN (SELECT %1$s.rowid FROM %1$s JOIN %s ON %s)"
                            .formatted(left.name(), type == JoinType.ANTI ? "NOT" : "", right.name(), condition));
        }
        return run(frame, all, "FROM %s %s JOIN %s ON %s".formatted(left.name(), type, right.name(), condition));
    }

    /** @param frame what follows each aggregate function in the SQL */
    AggregateCall aggregateCall(SqlTable input, String frame, boolean mayBeDistinct) {
        SqlExpressions values = over(input);
        int choice = random.nextInt(mayBeDistinct ? 10 : 9);
        SqlValue x = values.value(choice < 5 ? values.numberKind() : values.keyKind(), random.nextInt(2));
        if (choice == 3 || choice == 4) {
            // DuckDB refuses the variance of NaN and of the infinities.
            x = SqlExpressions.finite(x);
        }
        String call = "(" + x.sql() + ")" + frame;
        Expr e = x.expr();
        return switch (choice) {
            case 0, 1 ->
                new AggregateCall(
                        Aggregate.sum(e), number(e, "sum" + call, x.kind(), x.scale(), x.bound() * MOST_ROWS));
            case 2 -> x.kind() == Kind.DECIMAL ? decimalMean(x, call) : inexact(Aggregate.mean(e), "avg" + call);
            case 3 -> inexact(Aggregate.variance(e), "var_samp" + call);
            case 4 -> inexact(Aggregate.stddev(e), "stddev_samp" + call);
            case 5 -> new AggregateCall(Aggregate.min(e), x.with(e, "min" + call));
            case 6 -> new AggregateCall(Aggregate.max(e), x.with(e, "max" + call));
            case 7 -> new AggregateCall(Aggregate.count(), integer(e, "count(*)" + frame, MOST_ROWS));
            case 8 -> new AggregateCall(Aggregate.count(e), integer(e, "count" + call, MOST_ROWS));
            default ->
                new AggregateCall(
                        Aggregate.countDistinct(e), integer(e, "count(DISTINCT " + call.substring(1), MOST_ROWS));
        };
    }

    private static AggregateCall inexact(Aggregate aggregate, String sql) {
        return new AggregateCall(aggregate, new SqlValue(null, sql, Kind.INEXACT));
    }

    private static AggregateCall decimalMean(SqlValue x, String call) {
        int scale = x.scale() + 6;
        String sql = SqlExpressions.quotientSql("sum" + call, "nullif(count" + call + ", 0)", scale);
        return new AggregateCall(
                Aggregate.mean(x.castTo(x.scale()).expr()), number(null, sql, Kind.DECIMAL, scale, x.bound()));
    }

    private SqlTable aggregate(SqlTable input) {
        SqlExpressions values = over(input);
        return aggregate(
                input,
                random.nextInt(6) == 0 ? List.of() : upTo(3, () -> values.value(values.keyKind(), random.nextInt(2))),
                upTo(4, () -> aggregateCall(input, "", true)));
    }

    private SqlTable aggregate(SqlTable input, List<SqlValue> keys, List<AggregateCall> calls) {
        List<SqlValue> values =
                both(keys, calls.stream().map(AggregateCall::result).toList());
        List<SqlValue> columns = values.stream().map(this::newColumn).toList();
        Aggregate[] aggregates = IntStream.range(0, calls.size())
                .mapToObj(i ->
                        calls.get(i).aggregate().as(columns.get(keys.size() + i).sql()))
                .toArray(Aggregate[]::new);
        String query = "SELECT " + listed(values, SqlValue::sql) + " FROM " + input.name();
        if (keys.isEmpty()) {
            return run(input.frame().aggregate(aggregates), columns, query);
        }
        List<Integer> positions = IntStream.rangeClosed(1, keys.size()).boxed().toList();
        return run(
                input.frame().groupBy(named(keys, columns)).aggregate(aggregates),
                columns,
                query + " GROUP BY " + listed(positions, String::valueOf));
    }

    private SqlTable withScalar(SqlTable input, SqlTable other) {
        SqlTable one = aggregate(other, List.of(), List.of(aggregateCall(other, "", true)));
        if (random.nextInt(5) == 0) {
            one = filter(one, over(one).value(Kind.BOOLEAN, 1));
        }
        SqlValue scalar = one.columns().get(0).with(one.frame().scalar(), "(FROM " + one.name() + ")");
        if (!scalar.kind().canBeKey() || random.nextInt(3) == 0) {
            return with(input, List.of(scalar));
        }
        SqlValue small = new SqlExpressions(random, List.of(scalar)).value(scalar.kind(), 0);
        return filter(input, over(input).comparison(over(input).value(scalar.kind(), 0), small));
    }

    /** By some of the columns that can be compared, if there are any. */
    Ordering partialOrder(SqlTable input) {
        return orderBy(some(input.keys(), 1 + random.nextInt(3)));
    }

    /** Only equal rows tie, so it does not matter how the engines break ties. */
    Ordering totalOrder(SqlTable input) {
        return orderBy(some(input.columns(), Integer.MAX_VALUE));
    }

    private Ordering orderBy(List<SqlValue> values) {
        List<SortKey> keys = new ArrayList<>();
        List<String> sql = new ArrayList<>();
        for (SqlValue value : values) {
            boolean descending = random.nextBoolean();
            boolean nullsFirst = random.nextInt(3) == 0;
            SortKey key = descending ? value.expr().desc() : value.expr().asc();
            keys.add(nullsFirst ? key.nullsFirst() : key);
            sql.add(value.sql() + (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST"));
        }
        return new Ordering(values, keys.toArray(SortKey[]::new), " ORDER BY " + String.join(", ", sql));
    }

    private SqlTable top(SqlTable table) {
        SqlTable input = onlyKeys(table);
        Ordering order = totalOrder(input);
        int count = pick(List.of(0, 1, 10, 100, 300));
        return run(
                random.nextBoolean()
                        ? input.frame().top(count, order.keys())
                        : input.frame().sort(order.keys()).limit(count),
                input.columns(),
                "FROM " + input.name() + order.sql() + " LIMIT " + count);
    }

    private SqlTable window(SqlTable table) {
        SqlTable input = onlyKeys(table);
        List<SqlValue> partition = some(input.columns(), random.nextInt(3));
        boolean ties = random.nextInt(3) == 0;
        Ordering order = ties ? partialOrder(input) : totalOrder(input);
        String whole = " OVER (" + (partition.isEmpty() ? "" : "PARTITION BY " + listed(partition, SqlValue::sql));
        String ordered = whole + order.sql() + ")";
        List<WindowFunction> functions = new ArrayList<>();
        List<SqlValue> values = new ArrayList<>();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            SqlValue x = over(input).value(over(input).keyKind(), random.nextInt(2));
            int rows = 1 + random.nextInt(3);
            int choice = random.nextInt(ties ? 3 : 8);
            AggregateCall call = choice == 2
                    ? aggregateCall(input, whole + ")", true)
                    : aggregateCall(input, whole + order.sql() + " ROWS UNBOUNDED PRECEDING)", false);
            functions.add(
                    switch (choice) {
                        case 0 -> WindowFunction.rank();
                        case 1 -> WindowFunction.denseRank();
                        case 2 -> WindowFunction.total(call.aggregate());
                        case 3 -> WindowFunction.rowNumber();
                        case 4 -> WindowFunction.lag(x.expr(), rows);
                        case 5 -> WindowFunction.lead(x.expr(), rows);
                        default -> WindowFunction.running(call.aggregate());
                    });
            values.add(
                    switch (choice) {
                        case 0 -> integer(null, "rank()" + ordered, MOST_ROWS);
                        case 1 -> integer(null, "dense_rank()" + ordered, MOST_ROWS);
                        case 3 -> integer(null, "row_number()" + ordered, MOST_ROWS);
                        case 4 -> x.with(null, "lag(" + x.sql() + ", " + rows + ")" + ordered);
                        case 5 -> x.with(null, "lead(" + x.sql() + ", " + rows + ")" + ordered);
                        default -> call.result();
                    });
        }
        List<SqlValue> added = values.stream().map(this::newColumn).toList();
        return run(
                input.frame()
                        .window(
                                Window.partitionBy(namesOf(partition)).orderBy(order.keys()),
                                IntStream.range(0, added.size())
                                        .mapToObj(i ->
                                                functions.get(i).as(added.get(i).sql()))
                                        .toArray(WindowFunction[]::new)),
                both(input.columns(), added),
                "SELECT *, " + listed(values, SqlValue::sql) + " FROM " + input.name());
    }
}
