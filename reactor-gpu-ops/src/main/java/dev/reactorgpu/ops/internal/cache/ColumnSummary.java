package dev.reactorgpu.ops.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column in one segment.
 *
 * @param least null if it is not known, and then so is the greatest. Both are in the form that {@link Values} describes
 */
record ColumnSummary(
        long rows,
        long nulls,
        @Nullable Object least,
        @Nullable Object greatest) {
    /** Whether some row may pass the test. */
    boolean mayPass(ColumnPredicate.Comparison comparison) {
        if (comparison.test() == ColumnPredicate.Test.IS_NULL) {
            return nulls > 0;
        } else if (nulls == rows || least == null || greatest == null) {
            return nulls < rows;
        }
        Object low = least;
        Object high = greatest;
        return comparison.test() == ColumnPredicate.Test.IS_NOT_NULL
                || comparison.values().stream()
                        .map(literal -> requireNonNull(literal.value()))
                        .anyMatch(value -> switch (comparison.test()) {
                            case LESS -> Values.compare(low, value) < 0;
                            case LESS_OR_EQUAL -> Values.compare(low, value) <= 0;
                            case GREATER -> Values.compare(high, value) > 0;
                            case GREATER_OR_EQUAL -> Values.compare(high, value) >= 0;
                            default -> Values.compare(low, value) <= 0 && Values.compare(high, value) >= 0;
                        });
    }

    /** The stored integers, if it has some and they fit 64 bits. */
    Optional<TableStatistics.Range> range() {
        if (least instanceof Long low && greatest instanceof Long high) {
            return Optional.of(new TableStatistics.Range(low, high));
        }
        return least instanceof BigDecimal low
                        && greatest instanceof BigDecimal high
                        && Math.max(
                                        low.unscaledValue().bitLength(),
                                        high.unscaledValue().bitLength())
                                < Long.SIZE
                ? Optional.of(new TableStatistics.Range(
                        low.unscaledValue().longValue(), high.unscaledValue().longValue()))
                : Optional.empty();
    }
}
