package dev.reactorgpu.ops;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.Row;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.PivotAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** A frame, its keys, and the values of one column that become columns. See {@link Frame.Grouped#pivot(String, Object...)}. */
public final class Pivot {
    private static final String STEP = "groupBy(...).pivot";
    private static final int MOST_COLUMNS = 1_000;

    private final Frame rows;
    private final List<UnresolvedExpr.Aliased> keys;
    private final String column;
    private final List<UnresolvedExpr.Aliased> conditions;
    private final Expr anyValue;

    Pivot(Frame rows, List<UnresolvedExpr.Aliased> keys, String column, Collection<?> values) {
        requireFew(values.size());
        this.rows = rows;
        this.keys = keys;
        this.column = column;
        conditions = values.stream().map(value -> condition(column, value)).toList();
        Expr listed = Expr.col(column).in(values);
        anyValue = values.stream().anyMatch(Objects::isNull)
                ? listed.or(Expr.col(column).isNull())
                : listed;
    }

    static Mono<Pivot> ofAllValues(Frame rows, List<UnresolvedExpr.Aliased> keys, String column, GpuContext gpu) {
        Expr value = Expr.col(column);
        return rows.groupBy(column)
                .aggregate()
                .named(STEP)
                .filter(value.isNotNull())
                .top(MOST_COLUMNS + 1, value.asc())
                .toFlux(gpu)
                .as(GpuFlux.rows())
                .mapNotNull(Pivot::value)
                .collectList()
                .map(values -> {
                    if (values.size() > MOST_COLUMNS) {
                        throw new GpuException("In " + STEP + ": Column \"" + column + "\" has more than "
                                + MOST_COLUMNS + " values. Name the ones that should become columns.");
                    }
                    return new Pivot(rows, keys, column, values);
                });
    }

    /** An instant goes onto the clock of its zone, or else a day in Berlin would be named as the day before. */
    private static @Nullable Object value(Row row) {
        if (row.get(0) instanceof Instant instant
                && row.schema().getFields().get(0).getType() instanceof ArrowType.Timestamp type
                && type.getTimezone() != null) {
            OffsetDateTime local = TextTable.onClock(instant, type.getTimezone());
            return local == null || local.getOffset().equals(ZoneOffset.UTC) ? instant : local;
        }
        return row.get(0);
    }

    private static UnresolvedExpr.Aliased condition(String column, @Nullable Object value) {
        if (value instanceof Expr) {
            throw new IllegalArgumentException("pivot takes plain values, but " + value + " is an expression.");
        }
        return value == null
                ? Expr.col(column).isNull().as("NULL").output()
                : Expr.col(column).eq(value).as(name(value)).output();
    }

    private static String name(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    private static void requireFew(long columns) {
        if (columns > MOST_COLUMNS) {
            throw new IllegalArgumentException(
                    "pivot makes at most " + MOST_COLUMNS + " columns, but these would be " + columns + ".");
        }
    }

    /**
     * Gives a row for each group, with the keys and then each value's aggregates, in at most 1,000 columns. With one aggregate a column is
     * named as its value, and with several as {@code value_aggregate}. A cell without rows has the aggregate of no rows: 0 for a count,
     * and otherwise null.
     */
    public Frame aggregate(Aggregate... aggregates) {
        Frame.requireSome(aggregates.length, "aggregate to pivot");
        Frame.requireSome(keys.size() + conditions.size(), "key or value to pivot");
        requireFew((long) conditions.size() * aggregates.length);
        List<AggregateCall> calls = Frame.calls(aggregates);
        return rows.then(
                STEP + "(...).aggregate",
                Frame.expressions(keys, calls),
                input -> PivotAnalyzer.pivot(input, keys, column, conditions, anyValue.unresolved, calls));
    }
}
