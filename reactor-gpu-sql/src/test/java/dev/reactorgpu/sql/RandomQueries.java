package dev.reactorgpu.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seeded queries over three small tables with nulls and repeated rows. Each has one right answer as a multiset: whatever depends on an
 * order is ordered by all columns.
 */
final class RandomQueries {
    static final List<String> TABLES = List.of("t0", "t1", "t2");

    private final Random random;
    private final List<String> commonTables = new ArrayList<>();
    private int aliases;

    private record Column(String sql, boolean isText) {}

    private record From(String sql, List<Column> columns) {}

    RandomQueries(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** The rows of a table with the integers a and b, and the text s. */
    String table() {
        return "SELECT CAST(a AS INTEGER) AS a, CAST(b AS BIGINT) AS b, CAST(s AS VARCHAR) AS s FROM "
                + values(6 + random.nextInt(5)) + " v(a, b, s)";
    }

    String query() {
        List<String> definitions = new ArrayList<>();
        while (definitions.size() < 2 && chance(20)) {
            String name = "w" + definitions.size();
            definitions.add(name + "(a, b, s) AS (" + query(List.of(), 1, List.of(false, false, true)) + ")");
            commonTables.add(name);
        }
        return (definitions.isEmpty() ? "" : "WITH " + String.join(", ", definitions) + " ")
                + query(List.of(), 1 + random.nextInt(3), types(1 + random.nextInt(3)));
    }

    private String query(List<Column> outer, int depth, List<Boolean> types) {
        String rows = depth > 0 && chance(12)
                ? "(" + query(outer, depth - 1, types) + ") " + pick("UNION", "INTERSECT", "EXCEPT") + pick("", " ALL")
                        + " (" + query(outer, depth - 1, types) + ")"
                : select(outer, depth, types);
        return chance(12) ? rows + firstRows(types.size(), 1 + random.nextInt(4)) : rows;
    }

    private String firstRows(int columns, int limit) {
        return " ORDER BY " + list(columns, i -> (i + 1) + direction()) + " LIMIT " + limit
                + (chance(30) ? " OFFSET 1" : "");
    }

    private String select(List<Column> outer, int depth, List<Boolean> types) {
        From from = from(outer, depth);
        List<Column> own = from.columns;
        String rest = " FROM " + from.sql + where(own, outer, depth);
        IntFunction<String> item;
        if (chance(25)) {
            List<Column> keys = Stream.generate(() -> pick(own))
                    .limit(random.nextInt(3))
                    .distinct()
                    .toList();
            List<Column> results = concat(keys, List.of(aggregate(own, false), aggregate(own, true)));
            item = i -> types.get(i) || chance(70)
                    ? column(results, List.of(), types.get(i))
                    : chance(50) && depth > 0
                            ? scalar(concat(keys, outer), depth - 1, false)
                            : value(results, outer, 0, false);
            String selected = list(types.size(), i -> item.apply(i) + " AS c" + i);
            return "SELECT " + selected + rest + groupBy(keys) + having(keys, results, outer, depth);
        }
        String items = list(
                types.size(),
                i -> (chance(12) ? window(own, types.get(i)) : value(own, outer, depth, types.get(i))) + " AS c" + i);
        return "SELECT " + (chance(12) ? "DISTINCT " : "") + items + rest
                + (chance(5) ? " QUALIFY " + window(own, false) + " <= 2" : "");
    }

    private String having(List<Column> keys, List<Column> results, List<Column> outer, int depth) {
        if (!keys.isEmpty() && chance(70)) {
            return "";
        }
        return " HAVING "
                + (depth > 0 && chance(30)
                        ? results.get(keys.size()).sql + comparison() + scalar(concat(keys, outer), depth - 1, false)
                        : "(" + condition(results, outer, 0) + " OR count(*) > " + random.nextInt(4) + ")");
    }

    private String groupBy(List<Column> keys) {
        String all = list(keys.size(), i -> keys.get(i).sql);
        return keys.isEmpty()
                ? ""
                : " GROUP BY "
                        + (chance(75)
                                ? all
                                : pick(
                                        "ROLLUP(" + all + ")",
                                        "CUBE(" + all + ")",
                                        "GROUPING SETS ((" + all + "), ())"));
    }

    private String where(List<Column> own, List<Column> outer, int depth) {
        List<String> conditions = new ArrayList<>();
        while (!outer.isEmpty() && conditions.size() < 2 && chance(55)) {
            conditions.add(column(own, List.of(), false)
                    + (chance(75) ? " = " : comparison())
                    + column(outer, List.of(), false));
        }
        if (chance(55)) {
            conditions.add(condition(own, outer, depth));
        }
        return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
    }

    private From from(List<Column> outer, int depth) {
        if (chance(6)) {
            return using(outer, depth);
        }
        From from = relation(outer, depth);
        for (int joins = 0; joins < 2 && chance(30); joins++) {
            boolean lateral = depth > 0 && chance(12);
            String kind = lateral ? pick("INNER", "LEFT") : pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
            From right = lateral ? derived(concat(from.columns, outer), depth) : relation(outer, depth);
            List<Column> both = concat(from.columns, right.columns);
            boolean text = chance(20);
            String on = column(from.columns, List.of(), text)
                    + (chance(85) ? " = " : comparison())
                    + column(right.columns, List.of(), text);
            if (!lateral && chance(35)) {
                on += pick(" AND ", " AND ", " OR ") + condition(both, outer, kind.equals("INNER") ? depth - 1 : 0);
            }
            from = new From(
                    from.sql + " " + kind + " JOIN " + (lateral ? "LATERAL " : "") + right.sql + " ON " + on, both);
        }
        return from;
    }

    private From using(List<Column> outer, int depth) {
        From first = relation(outer, depth);
        StringBuilder sql = new StringBuilder(first.sql);
        List<Column> columns = new ArrayList<>(first.columns);
        for (int joins = random.nextInt(2); joins >= 0; joins--) {
            From next = relation(outer, depth);
            sql.append(" " + pick("INNER", "LEFT", "RIGHT", "FULL") + " JOIN " + next.sql + " USING (a)");
            columns.addAll(next.columns);
        }
        // A subquery's own tables would hide the bare name.
        String alias = alias();
        return named(
                "(SELECT a, " + column(columns, List.of(), false) + ", " + column(columns, List.of(), true) + " FROM "
                        + sql + ") " + alias + "(a, b, s)",
                alias);
    }

    private From relation(List<Column> outer, int depth) {
        if (depth > 0 && chance(20)) {
            return derived(outer, depth);
        }
        String alias = alias();
        return named(
                chance(4)
                        ? "(SELECT CAST(a AS INTEGER), CAST(b AS INTEGER), CAST(s AS VARCHAR) FROM " + values(3)
                                + " v(a, b, s)) " + alias + "(a, b, s)"
                        : pick(!commonTables.isEmpty() && chance(50) ? commonTables : TABLES) + " " + alias,
                alias);
    }

    private From derived(List<Column> outer, int depth) {
        String alias = alias();
        return named("(" + query(outer, depth - 1, List.of(false, false, true)) + ") " + alias + "(a, b, s)", alias);
    }

    private static From named(String sql, String alias) {
        return new From(
                sql,
                List.of(
                        new Column(alias + ".a", false),
                        new Column(alias + ".b", false),
                        new Column(alias + ".s", true)));
    }

    private String condition(List<Column> own, List<Column> outer, int depth) {
        boolean text = chance(20);
        Supplier<String> value = () -> value(own, outer, chance(30) ? depth : 0, text);
        List<Column> scope = chance(75) ? concat(own, outer) : List.of();
        return "("
                + switch (random.nextInt(depth > 0 ? 16 : 9)) {
                    case 0, 1, 2 -> value.get() + comparison() + value.get();
                    case 3 -> value.get() + pick(" IS NULL", " IS NOT NULL");
                    case 4 -> value.get() + pick(" IN (", " NOT IN (") + list(2, i -> nullable(constant(text))) + ")";
                    case 5 -> value.get() + pick(" IS DISTINCT FROM ", " IS NOT DISTINCT FROM ") + value.get();
                    case 6 -> value.get() + " BETWEEN " + constant(text) + " AND " + value.get();
                    case 7 -> "NOT " + condition(own, outer, depth);
                    case 8, 9 ->
                        condition(own, outer, depth) + pick(" AND ", " OR ") + condition(own, outer, depth - 1);
                    case 10, 11 -> pick("EXISTS (", "NOT EXISTS (") + query(scope, depth - 1, types(1)) + ")";
                    case 12, 13 ->
                        value.get() + pick(" IN (", " NOT IN (") + query(scope, depth - 1, List.of(text)) + ")";
                    case 14 ->
                        value.get() + comparison() + pick("ANY (", "ALL (") + query(scope, depth - 1, List.of(text))
                                + ")";
                    default -> value.get() + comparison() + scalar(scope, depth - 1, text);
                }
                + ")";
    }

    private String value(List<Column> own, List<Column> outer, int depth, boolean text) {
        Supplier<String> simple = () -> column(own, outer, text);
        return switch (random.nextInt(depth > 0 ? 13 : 10)) {
            case 0 -> constant(text);
            case 1 ->
                "(" + simple.get() + (text ? " || " : pick(" + ", " - ", " * ")) + value(own, outer, depth, text) + ")";
            case 2 -> "coalesce(" + value(own, outer, depth, text) + ", " + constant(text) + ")";
            case 3 ->
                chance(70)
                        ? simple.get()
                        : "CASE WHEN " + condition(own, outer, depth) + " THEN " + simple.get() + " END";
            case 10, 11 -> scalar(concat(own, outer), depth - 1, text);
            case 12 ->
                text
                        ? simple.get()
                        : "CASE " + condition(own, outer, depth) + " WHEN TRUE THEN 1 WHEN FALSE THEN 0 END";
            default -> simple.get();
        };
    }

    private String scalar(List<Column> outer, int depth, boolean text) {
        if (chance(25)) {
            return "(" + select(outer, depth, List.of(text)) + firstRows(1, 1) + ")";
        }
        From from = from(outer, depth);
        String result = aggregate(from.columns, text).sql;
        return "(SELECT " + (chance(20) ? "coalesce(" + result + ", " + constant(text) + ")" : result) + " FROM "
                + from.sql + where(from.columns, outer, depth) + ")";
    }

    private Column aggregate(List<Column> own, boolean text) {
        String distinct = chance(15) ? "DISTINCT " : "";
        return new Column(reduction(own, text, distinct), text);
    }

    private String reduction(List<Column> own, boolean text, String quantifier) {
        String call = !text && chance(20)
                ? "count(*)"
                : (text ? pick("min", "max") : pick("min", "max", "sum", "count")) + "(" + quantifier
                        + column(own, List.of(), text) + ")";
        return chance(12) ? call + " FILTER (WHERE " + condition(own, List.of(), 0) + ")" : call;
    }

    private String window(List<Column> own, boolean text) {
        String over = " OVER (" + (chance(60) ? "PARTITION BY " + pick(own).sql : "");
        String byKey = " ORDER BY " + column(own, List.of(), false) + direction();
        List<Column> all = new ArrayList<>(own);
        Collections.shuffle(all, random);
        String byAll = " ORDER BY " + list(all.size(), i -> all.get(i).sql + direction());
        String value = column(own, List.of(), text);
        return switch (random.nextInt(text ? 5 : 7)) {
            case 0 -> reduction(own, text, "") + over + ")";
            case 1 -> reduction(own, text, "") + over + byKey + ")";
            case 2 ->
                reduction(own, text, "") + over + (chance(50) ? byKey + frame("RANGE") : byAll + frame("ROWS")) + ")";
            case 3 ->
                pick("lag(", "lead(") + value + pick("", ", 2", ", 1, " + constant(text)) + ")" + over + byAll + ")";
            case 4 ->
                pick("first_value(", "last_value(") + value + ")" + over + byAll + (chance(50) ? frame("ROWS") : "")
                        + ")";
            case 5 -> pick("rank()", "dense_rank()") + over + byKey + ")";
            default -> pick("row_number()", "ntile(3)") + over + byAll + ")";
        };
    }

    private String frame(String unit) {
        return " " + unit + " BETWEEN " + pick("UNBOUNDED PRECEDING", "1 PRECEDING", "CURRENT ROW") + " AND "
                + pick("CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING");
    }

    private String column(List<Column> own, List<Column> outer, boolean text) {
        List<Column> fitting = (!outer.isEmpty() && chance(15) ? outer : own)
                .stream().filter(column -> column.isText == text).toList();
        return fitting.isEmpty() ? constant(text) : pick(fitting).sql;
    }

    private String values(int rows) {
        return "(VALUES "
                + list(rows, row -> "(" + list(3, i -> row == 0 ? constant(i == 2) : nullable(constant(i == 2))) + ")")
                + ")";
    }

    private String nullable(String value) {
        return chance(18) ? "NULL" : value;
    }

    private String constant(boolean text) {
        return text ? pick("'x'", "'y'", "'X'", "'xy'") : String.valueOf(random.nextInt(4));
    }

    private String comparison() {
        return pick(" = ", " <> ", " < ", " <= ", " > ", " >= ");
    }

    private String direction() {
        return pick(" ASC", " DESC") + pick(" NULLS FIRST", " NULLS LAST");
    }

    private List<Boolean> types(int count) {
        return Stream.generate(() -> chance(25)).limit(count).toList();
    }

    private String alias() {
        return "r" + aliases++;
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
    }

    private static List<Column> concat(List<Column> first, List<Column> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
