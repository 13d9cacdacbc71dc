package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.Row;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The expected rows of a query, each value as text and null as "null". */
public record Answer(List<List<String>> rows) {
    /** Sums of products of money have at most this many places. A decimal with more is a rounded quotient. */
    private static final int MOST_EXACT_PLACES = 6;

    /** Sums of floats depend on the order of their terms. */
    private static final double FLOAT_TOLERANCE = 1e-9;

    /** Says how the actual rows differ, if they do. Only rows that tie in the given keys may swap places. A key is a column's name in any case,
     * or its number from 1. If one is neither, only equal rows tie. */
    public Optional<String> difference(List<Row> actual, List<String> keys) {
        List<Integer> orderedBy =
                actual.isEmpty() ? List.of() : positions(actual.get(0).schema().getFields(), keys);
        if (actual.size() != rows.size()) {
            return Optional.of(actual.size() + " rows instead of " + rows.size());
        }
        Set<Integer> used = new HashSet<>();
        for (int start = 0, i = 0; i < actual.size(); i++) {
            Row row = actual.get(i);
            start = ties(row, actual.get(start), orderedBy) ? start : i;
            int place = start;
            while (place < rows.size()
                    && ties(row, actual.get(place), orderedBy)
                    && !(matches(row, rows.get(place)) && used.add(place))) {
                place++;
            }
            if (place == rows.size() || !ties(row, actual.get(place), orderedBy)) {
                return Optional.of("row " + (i + 1) + " is " + row + " instead of " + rows.get(i));
            }
        }
        return Optional.empty();
    }

    private static List<Integer> positions(List<Field> columns, List<String> keys) {
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        List<List<Integer>> named = keys.stream()
                .map(key -> all.stream()
                        .filter(i ->
                                key.equalsIgnoreCase(columns.get(i).getName()) || key.equals(String.valueOf(i + 1)))
                        .toList())
                .toList();
        return named.contains(List.of())
                ? all
                : named.stream().flatMap(List::stream).toList();
    }

    private static boolean ties(Row a, Row b, List<Integer> columns) {
        return columns.stream().allMatch(column -> Objects.equals(a.get(column), b.get(column)));
    }

    private static boolean matches(Row row, List<String> expected) {
        return row.values().size() == expected.size()
                && IntStream.range(0, expected.size()).allMatch(i -> matches(row.get(i), expected.get(i)));
    }

    private static boolean matches(@Nullable Object value, String expected) {
        if (value instanceof Double number && Double.isFinite(number) && !expected.equals("null")) {
            return Math.abs(number - Double.parseDouble(expected)) <= FLOAT_TOLERANCE * Math.abs(number);
        }
        if (!(value instanceof BigDecimal actual) || expected.equals("null")) {
            return String.valueOf(value).equals(expected);
        }
        BigDecimal other = new BigDecimal(expected);
        if (actual.scale() <= MOST_EXACT_PLACES) {
            return actual.compareTo(other) == 0;
        }
        // Each side has rounded the quotient in its own way, so they agree to within the last place of the coarser.
        int places = Math.min(actual.scale(), Math.max(2, other.scale()));
        return actual.subtract(other).abs().compareTo(new BigDecimal("0.51").movePointLeft(places)) <= 0;
    }
}
