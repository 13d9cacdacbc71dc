package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.SqlPlans.both;
import static dev.reactorgpu.ops.SqlPlans.listed;
import static dev.reactorgpu.ops.SqlPlans.namesOf;

import dev.reactorgpu.ops.SqlValue.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The steps of {@link SqlPlans} that reshape a table or compare two. */
final class SqlSteps {
    static final List<BiFunction<SqlSteps, SqlTable, SqlTable>> ALL = List.of(
            SqlSteps::groupingSets,
            SqlSteps::pivot,
            SqlSteps::unpivot,
            SqlSteps::setOperation,
            SqlSteps::offset,
            SqlSteps::distinctOn,
            SqlSteps::asOfJoin);

    private final SqlPlans plans;
    private final Random random;

    SqlSteps(SqlPlans plans, Random random) {
        this.plans = plans;
        this.random = random;
    }

    private SqlTable groupingSets(SqlTable table) {
        SqlTable input = plans.onlyKeys(table);
        List<SqlValue> chosen = plans.some(input.columns(), 1 + random.nextInt(3));
        List<List<SqlValue>> sets = plans.upTo(4, () -> plans.some(chosen, random.nextInt(3)));
        int form = sets.stream().allMatch(List::isEmpty) ? 0 : random.nextInt(3);
        List<SqlValue> keys = form < 2
                ? chosen
                : sets.stream().flatMap(List::stream).distinct().toList();
        GroupingSets grouped = switch (form) {
            case 0 -> input.frame().rollup(namesOf(keys));
            case 1 -> input.frame().cube(namesOf(keys));
            default ->
                input.frame()
                        .groupingSets(
                                sets.stream().map(set -> List.of(namesOf(set))).toList());
        };
        String clause = form < 2
                ? (form == 0 ? "ROLLUP " : "CUBE ") + tuple(keys)
                : "GROUPING SETS (" + listed(sets, SqlSteps::tuple) + ")";
        List<SqlValue> told = plans.some(keys, 1 + random.nextInt(3));
        List<SqlPlans.AggregateCall> calls = both(
                plans.upTo(3, () -> plans.aggregateCall(input, "", true)),
                List.of(new SqlPlans.AggregateCall(
                        Aggregate.grouping(namesOf(told)), SqlValue.integer(null, "GROUPING" + tuple(told), 8))));
        List<SqlValue> results =
                calls.stream().map(SqlPlans.AggregateCall::result).toList();
        List<SqlValue> added = results.stream().map(plans::newColumn).toList();
        return plans.run(
                grouped.aggregate(IntStream.range(0, calls.size())
                        .mapToObj(i -> calls.get(i).aggregate().as(added.get(i).sql()))
                        .toArray(Aggregate[]::new)),
                both(keys, added),
                "SELECT %s FROM %s GROUP BY %s"
                        .formatted(listed(both(keys, results), SqlValue::sql), input.name(), clause));
    }

    private static String tuple(List<SqlValue> columns) {
        return "(" + listed(columns, SqlValue::sql) + ")";
    }

    /** By filtered aggregates, since DuckDB's own PIVOT takes only one aggregate function in each of its expressions. */
    private SqlTable pivot(SqlTable table) {
        Kind kind = plans.over(table).keyKind();
        SqlTable input = plans.with(table, List.of(plans.over(table).value(kind, 0)));
        SqlValue on = input.columns().get(input.columns().size() - 1);
        List<Object> values = Stream.generate(
                        () -> random.nextInt(5) == 0 ? null : SqlExpressions.constant(random, kind))
                .limit(3)
                .distinct()
                .toList();
        List<SqlValue> keys = plans.some(table.keys(), random.nextInt(3));
        List<SqlPlans.AggregateCall> calls =
                plans.upTo(2, () -> plans.aggregateCall(input, " FILTER (WHERE <cell>)", true));
        Frame frame = input.frame()
                .groupBy(namesOf(keys))
                .pivot(on.sql(), values)
                .aggregate(IntStream.range(0, calls.size())
                        .mapToObj(i -> calls.get(i).aggregate().as("a" + i))
                        .toArray(Aggregate[]::new));
        List<SqlValue> cells = new ArrayList<>();
        List<SqlValue> added = new ArrayList<>();
        for (Object value : values) {
            for (int i = 0; i < calls.size(); i++) {
                SqlValue result = calls.get(i).result();
                String cell = on.sql() + " IS NOT DISTINCT FROM " + SqlExpressions.sqlOf(value);
                SqlValue column = plans.newColumn(result);
                cells.add(result.with(null, result.sql().replace("<cell>", cell)));
                added.add(column);
                frame = frame.rename(
                        (value == null ? "NULL" : value) + (calls.size() > 1 ? "_a" + i : ""), column.sql());
            }
        }
        return plans.run(
                frame,
                both(keys, added),
                "SELECT %s FROM %s GROUP BY %s"
                        .formatted(listed(both(keys, cells), SqlValue::sql), input.name(), tuple(keys)));
    }

    private SqlTable unpivot(SqlTable table) {
        Kind kind = plans.over(table).keyKind();
        List<SqlValue> values =
                plans.upTo(3, () -> plans.over(table).value(kind, 1).castTo(2));
        SqlTable input = plans.with(table, values);
        List<SqlValue> melted =
                input.columns().subList(table.columns().size(), input.columns().size());
        SqlValue name = plans.newColumn(new SqlValue(null, "", Kind.TEXT));
        SqlValue value = plans.newColumn(
                values.stream().reduce((a, b) -> a.either(b, null, "")).orElseThrow());
        boolean nulls = random.nextBoolean();
        return plans.run(
                nulls
                        ? input.frame().unpivotWithNulls(name.sql(), value.sql(), namesOf(melted))
                        : input.frame().unpivot(name.sql(), value.sql(), namesOf(melted)),
                both(table.columns(), List.of(name, value)),
                "FROM %s UNPIVOT %s (%s FOR %s IN %s)"
                        .formatted(input.name(), nulls ? "INCLUDE NULLS" : "", value.sql(), name.sql(), tuple(melted)));
    }

    /** The sides have few columns and some of the same rows, so that rows meet, and not equally often. */
    private SqlTable setOperation(SqlTable table) {
        SqlTable input = plans.onlyKeys(table);
        List<SqlValue> columns = plans.some(input.columns(), 1 + random.nextInt(3));
        SqlTable left = plans.keep(someRows(input), columns);
        SqlTable right = plans.keep(someRows(input), plans.some(columns, columns.size()));
        int form = random.nextInt(4);
        Frame frame = List.<BiFunction<Frame, Frame, Frame>>of(
                        Frame::intersect, Frame::intersectAll, Frame::except, Frame::exceptAll)
                .get(form)
                .apply(left.frame(), right.frame());
        String operator =
                List.of("INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL").get(form);
        return plans.run(
                frame,
                columns,
                "FROM %s %s SELECT %s FROM %s"
                        .formatted(left.name(), operator, listed(columns, SqlValue::sql), right.name()));
    }

    private SqlTable someRows(SqlTable input) {
        return random.nextInt(4) == 0
                ? input
                : plans.filter(input, plans.over(input).value(Kind.BOOLEAN, 1));
    }

    private SqlTable offset(SqlTable table) {
        SqlTable input = plans.onlyKeys(table);
        SqlPlans.Ordering order = plans.totalOrder(input);
        int offset = plans.pick(List.of(0, 1, 10, 90, 500));
        int limit = plans.pick(List.of(-1, 0, 7, 100_000));
        Frame rest = input.frame().sort(order.keys()).offset(offset);
        return plans.run(
                limit < 0 ? rest : rest.limit(limit),
                input.columns(),
                "FROM " + input.name() + order.sql() + (limit < 0 ? "" : " LIMIT " + limit) + " OFFSET " + offset);
    }

    private SqlTable distinctOn(SqlTable table) {
        SqlTable input = plans.onlyKeys(table);
        return distinctOn(input, plans.some(input.columns(), 1 + random.nextInt(2)));
    }

    private SqlTable distinctOn(SqlTable input, List<SqlValue> keys) {
        SqlPlans.Ordering order = plans.totalOrder(input);
        return plans.run(
                input.frame().distinctOn(List.of(namesOf(keys)), order.keys()),
                input.columns(),
                "SELECT DISTINCT ON " + tuple(keys) + " * FROM " + input.name() + order.sql());
    }

    private SqlTable asOfJoin(SqlTable table) {
        Kind timeKind = plans.over(table).keyKind();
        List<Kind> kinds = both(
                List.of(timeKind),
                Stream.generate(plans.over(table)::keyKind)
                        .limit(random.nextInt(3))
                        .toList());
        SqlTable left = withValues(table, kinds);
        SqlTable tying = withValues(plans.onlyKeys(plans.other(table, 2)), kinds);
        List<SqlValue> leftKeys = last(left, kinds.size());
        List<SqlValue> rightKeys = last(tying, kinds.size());
        SqlTable right = distinctOn(tying, rightKeys);

        boolean forward = random.nextBoolean();
        boolean strict = random.nextBoolean();
        String a = leftKeys.get(0).sql();
        String b = rightKeys.get(0).sql();
        AsOf on = forward ? AsOf.forward(a, b) : AsOf.backward(a, b);
        on = strict ? on.strictly() : on;
        String condition = a + (forward ? " <" : " >") + (strict ? " " : "= ") + b;
        for (int i = 1; i < kinds.size(); i++) {
            on = on.by(leftKeys.get(i).sql(), rightKeys.get(i).sql());
            condition +=
                    " AND " + leftKeys.get(i).sql() + " = " + rightKeys.get(i).sql();
        }
        String near = "true";
        if (timeKind != Kind.TEXT && timeKind != Kind.BOOLEAN && random.nextBoolean()) {
            boolean number = timeKind.isExactNumber();
            on = number ? on.within(1) : on.within(Duration.ofHours(24));
            near = "%s - %s <= %s".formatted(forward ? b : a, number ? "1" : "INTERVAL 24 HOURS", forward ? a : b);
        }
        JoinType type = random.nextBoolean() ? JoinType.LEFT : JoinType.INNER;
        String ifNear = "CASE WHEN " + near + " THEN %s END";
        return plans.run(
                left.frame().asOfJoin(right.frame(), type, on),
                both(left.columns(), right.columns()),
                "SELECT %s.*, %s FROM %1$s ASOF %s JOIN %s ON %s WHERE %s"
                        .formatted(
                                left.name(),
                                listed(right.columns(), column -> ifNear.formatted(column.sql())),
                                type,
                                right.name(),
                                condition,
                                type == JoinType.INNER ? near : "true"));
    }

    private SqlTable withValues(SqlTable input, List<Kind> kinds) {
        return plans.with(
                input,
                kinds.stream().map(kind -> plans.over(input).value(kind, 0)).toList());
    }

    private static List<SqlValue> last(SqlTable table, int count) {
        return table.columns()
                .subList(table.columns().size() - count, table.columns().size());
    }
}
