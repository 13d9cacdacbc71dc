package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a suite's SQL as it is. It keeps one {@link SqlContext} for as long as the tables stay the same, as an application would. */
public final class SqlQueries {
    private static final Pattern VIEW = Pattern.compile("(?is)\\s*CREATE OR REPLACE VIEW (\\w+) AS(.*)");
    private static final Pattern LAST_ORDER = Pattern.compile("(?is).*\\bORDER\\s+BY\\b(.*?)(?:\\bLIMIT\\s+\\d+)?\\s*");
    private static final Pattern NOT_A_KEY = Pattern.compile("(?i)\\b(ASC|DESC|NULLS\\s+\\w+)\\b|\\b[a-z]\\w*\\.");

    private final List<String> tableNames;
    private final IntFunction<List<String>> texts;
    private final Map<Integer, List<String>> orders = new HashMap<>();
    private SqlContext sql = SqlContext.create();
    private @Nullable Function<String, Frame> registered;

    /** Takes the statements of each query, of which all but the last make views. */
    public SqlQueries(List<String> tableNames, IntFunction<List<String>> texts) {
        this.tableNames = tableNames;
        this.texts = texts;
    }

    public Query get(int number, Function<String, Frame> tables) {
        if (!tables.equals(registered)) {
            sql = SqlContext.create();
            tableNames.forEach(table -> sql.register(table, tables.apply(table)));
            registered = tables;
        }
        List<String> statements = texts.apply(number);
        for (String statement : statements.subList(0, statements.size() - 1)) {
            MatchResult view = VIEW.matcher(statement).results().findFirst().orElseThrow();
            if (!sql.tableNames().contains(view.group(1))) {
                sql.register(view.group(1), sql.query(view.group(2)));
            }
        }
        String query = statements.get(statements.size() - 1);
        return new Query(sql.query(query), orders.computeIfAbsent(number, unused -> orderOf(query)));
    }

    /** The keys of the outermost ORDER BY, without their tables and directions. */
    static List<String> orderOf(String query) {
        Matcher order = LAST_ORDER.matcher(query);
        if (!order.matches()
                || order.group(1)
                                .chars()
                                .map(next -> next == '(' ? 1 : next == ')' ? -1 : 0)
                                .sum()
                        < 0) {
            return List.of();
        }
        return Stream.of(NOT_A_KEY.matcher(order.group(1)).replaceAll("").split(","))
                .map(String::strip)
                .toList();
    }
}
