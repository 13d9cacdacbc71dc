package dev.reactorgpu.internal.host;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/** Says in which columns two schemas differ, and how. */
public final class SchemaDifference {
    private static final int MOST_LISTED = 10;

    private SchemaDifference() {}

    /** Metadata does not count. The text is empty if nothing else differs. */
    public static String between(List<Field> actual, List<Field> expected) {
        return between(Types.withoutMetadata(actual), Types.withoutMetadata(expected), Field::equals);
    }

    /** Takes a test for whether an actual column may stand for the expected one of its name. */
    public static String between(List<Field> actual, List<Field> expected, BiPredicate<Field, Field> fits) {
        // Plans ask for each table, and for each group's result.
        if (actual.size() == expected.size()
                && IntStream.range(0, actual.size())
                        .allMatch(i ->
                                actual.get(i).getName().equals(expected.get(i).getName())
                                        && fits.test(actual.get(i), expected.get(i)))) {
            return "";
        }
        // Inside a plan, several columns can have one name. They are paired in their order.
        Map<String, Queue<Field>> missing = new LinkedHashMap<>();
        expected.forEach(field -> missing.computeIfAbsent(field.getName(), name -> new ArrayDeque<>(1))
                .add(field));
        List<String> differences = new ArrayList<>();
        for (Field field : actual) {
            Queue<Field> named = missing.get(field.getName());
            Field wanted = named == null ? null : named.poll();
            if (wanted == null) {
                differences.add(quoted(field) + " is not expected");
            } else if (!fits.test(field, wanted)) {
                differences.add(quoted(field) + " " + difference(field, wanted));
            }
        }
        missing.values().stream()
                .flatMap(Queue::stream)
                .forEach(field -> differences.add(quoted(field) + " is missing"));
        for (int i = 0; differences.isEmpty() && i < actual.size(); i++) {
            if (!actual.get(i).getName().equals(expected.get(i).getName())) {
                differences.add(quoted(actual.get(i)) + " is column " + (i + 1) + ", where " + quoted(expected.get(i))
                        + " is expected");
            }
        }
        return listed(differences);
    }

    /** Joins clauses, and only counts those past the first few. */
    public static String listed(List<String> differences) {
        int more = differences.size() - MOST_LISTED;
        return more <= 0
                ? String.join("; ", differences)
                : String.join("; ", differences.subList(0, MOST_LISTED)) + "; and " + more + " more";
    }

    private static String difference(Field actual, Field expected) {
        if (!Types.describe(actual).equals(Types.describe(expected))) {
            return "is " + Types.describe(actual) + " instead of " + Types.describe(expected);
        } else if (actual.isNullable() != expected.isNullable()) {
            return actual.isNullable() ? "is nullable instead of not null" : "is not null instead of nullable";
        }
        return "is " + spelled(actual) + " instead of " + spelled(expected);
    }

    /** With what {@link Types#describe} leaves out. */
    private static String spelled(Field field) {
        return field + (field.getMetadata().isEmpty() ? "" : " with " + field.getMetadata());
    }

    private static String quoted(Field field) {
        return "\"" + field.getName() + "\"";
    }
}
