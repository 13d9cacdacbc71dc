package dev.reactorgpu.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Relational operators in their most naive form, on rows in the form of {@link Values}. */
final class Model {
    static final Comparator<Object> ASCENDING = Comparator.nullsLast(Model::compare);

    private Model() {}

    @SuppressWarnings("unchecked")
    static int compare(Object a, Object b) {
        if (a instanceof String text) {
            return Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) b).getBytes(UTF_8));
        }
        return ((Comparable<Object>) canonical(a)).compareTo(canonical(b));
    }

    static Object canonical(Object value) {
        return value instanceof Double number && number == 0 ? (Object) 0.0 : value;
    }

    static List<Object> pick(List<Object> row, List<Integer> columns) {
        return columns.stream().map(column -> canonical(row.get(column))).toList();
    }

    static boolean equal(Object a, Object b) {
        return a != null && b != null && compare(a, b) == 0;
    }

    static Map<List<Object>, List<List<Object>>> groups(List<List<Object>> rows, List<Integer> keys) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> pick(row, keys), LinkedHashMap::new, Collectors.toList()));
    }

    /** Each row of the result has the columns of both sides. */
    static List<List<Object>> join(
            List<List<Object>> left,
            List<List<Object>> right,
            int leftColumns,
            int rightColumns,
            JoinType type,
            BiPredicate<List<Object>, List<Object>> matches) {
        List<List<Object>> result = new ArrayList<>();
        for (List<Object> row : left) {
            List<List<Object>> partners =
                    right.stream().filter(other -> matches.test(row, other)).toList();
            if (type != JoinType.SEMI && type != JoinType.ANTI) {
                partners.forEach(other -> result.add(beside(row, other)));
            }
            if (partners.isEmpty()
                    ? EnumSet.of(JoinType.LEFT, JoinType.FULL, JoinType.ANTI).contains(type)
                    : type == JoinType.SEMI) {
                result.add(beside(row, Collections.nCopies(rightColumns, null)));
            }
        }
        if (type == JoinType.RIGHT || type == JoinType.FULL) {
            right.stream()
                    .filter(other -> left.stream().noneMatch(row -> matches.test(row, other)))
                    .forEach(other -> result.add(beside(Collections.nCopies(leftColumns, null), other)));
        }
        return result;
    }

    static List<Object> beside(List<Object> left, List<Object> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }

    static List<Object> values(List<List<Object>> rows, int column) {
        return rows.stream()
                .map(row -> row.get(column))
                .filter(Objects::nonNull)
                .toList();
    }

    static Object min(List<Object> values) {
        return values.stream().min(Model::compare).orElse(null);
    }

    static Object max(List<Object> values) {
        return values.stream().max(Model::compare).orElse(null);
    }

    static long countDistinct(List<Object> values) {
        return values.stream().map(Model::canonical).distinct().count();
    }

    static Object sum(List<Object> values) {
        return values.stream()
                .reduce((a, b) -> {
                    if (a instanceof BigDecimal decimal) {
                        return decimal.add((BigDecimal) b);
                    }
                    return a instanceof Long whole ? (Object) (whole + (Long) b) : (Object) ((Double) a + (Double) b);
                })
                .orElse(null);
    }

    static Double mean(List<Object> values) {
        return values.isEmpty() ? null : ((Number) sum(values)).doubleValue() / values.size();
    }

    static Double variance(List<Object> values) {
        if (values.size() < 2) {
            return null;
        }
        double mean = mean(values);
        return values.stream()
                        .mapToDouble(value -> Math.pow(((Number) value).doubleValue() - mean, 2))
                        .sum()
                / (values.size() - 1);
    }

    /** Each row as text that is equal for equal rows. */
    static List<String> spelled(List<List<Object>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Model::canonical).toList().toString())
                .toList();
    }
}
