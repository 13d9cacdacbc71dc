package dev.reactorgpu.jmh.clicks;

import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.ops.Frame;
import java.util.List;
import java.util.function.UnaryOperator;

/** One query in both forms, and the columns that order its rows. Every order is total, so it has one answer. */
record ClickQuery(String sql, UnaryOperator<Frame> steps, List<String> orderedBy) {
    Query on(Frame clicks) {
        return new Query(steps.apply(clicks), orderedBy);
    }

    static ClickQuery query(String sql, UnaryOperator<Frame> steps, String... orderedBy) {
        return new ClickQuery(sql, steps, List.of(orderedBy));
    }

    static ClickQuery sorted(String sql, UnaryOperator<Frame> steps, String key) {
        return query(sql + " ORDER BY " + key, clicks -> steps.apply(clicks).sort(col(key).asc()), key);
    }

    /** The ten rows with the largest measure. A unique key breaks ties. */
    static ClickQuery top(String sql, UnaryOperator<Frame> steps, String measure, String key) {
        return query(
                sql + " ORDER BY " + measure + " DESC, " + key + " LIMIT 10",
                clicks -> steps.apply(clicks).top(10, col(measure).desc(), col(key).asc()),
                measure,
                key);
    }
}
