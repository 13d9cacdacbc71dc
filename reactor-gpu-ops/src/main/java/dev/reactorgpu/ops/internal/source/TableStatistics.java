package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.ops.internal.expr.RowType;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a source knows of its rows without reading them.
 *
 * @param rows NaN if they were not counted
 * @param ranges of some columns. They must hold, because sums are narrowed by them
 * @param clustered the columns for which a dynamic filter may well skip many rows
 * @param bytes an estimate of the size of all rows, for some columns whose values vary in size
 * @param distinct a rough count of the different values, for some such columns that have few
 */
public record TableStatistics(
        double rows,
        Map<String, Range> ranges,
        Set<String> clustered,
        Map<String, Double> bytes,
        Map<String, Double> distinct)
        implements Serializable {
    public static final TableStatistics UNKNOWN = ofRows(Double.NaN);

    public static TableStatistics ofRows(double rows) {
        return new TableStatistics(rows, Map.of(), Set.of(), Map.of(), Map.of());
    }

    /** Of all the rows of some parts, which were counted. */
    public static TableStatistics union(List<TableStatistics> parts) {
        List<TableStatistics> filled =
                parts.stream().filter(part -> part.rows > 0).toList();
        Map<String, Range> ranges = new HashMap<>();
        Map<String, Double> bytes = new HashMap<>();
        Map<String, Double> distinct = new HashMap<>();
        Set<String> clustered = new HashSet<>();
        for (TableStatistics part : filled) {
            part.ranges.forEach((column, range) -> ranges.merge(column, range, Range::span));
            part.bytes.forEach((column, size) -> bytes.merge(column, size, Double::sum));
            part.distinct.forEach((column, count) -> distinct.merge(column, count, Math::max));
            clustered.addAll(part.clustered);
        }
        filled.forEach(part -> ranges.keySet().retainAll(part.ranges.keySet()));
        return new TableStatistics(
                filled.stream().mapToDouble(TableStatistics::rows).sum(), ranges, clustered, bytes, distinct);
    }

    /** The size of these columns, and no less than their types suggest. A column's label is its name. */
    public double bytes(RowType columns) {
        return columns.symbols().stream()
                .mapToDouble(column -> Math.max(rows * RowType.width(column), bytes.getOrDefault(column.label(), 0.0)))
                .sum();
    }

    /** The least and the greatest integer that a column stores: its values, days or ticks, or a decimal's digits. */
    public record Range(long min, long max) implements Serializable {
        /** The least range that holds both. */
        public Range span(Range other) {
            return new Range(Math.min(min, other.min), Math.max(max, other.max));
        }

        /** How many integers lie within it. */
        public double count() {
            return Math.max(0, (double) max - (double) min + 1);
        }
    }
}
