package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The rows of a query or a table, and its columns in terms of them. */
record QueryRows(Relation relation, List<Scope.Column> columns) {
    List<Term> values() {
        return Scope.values(columns);
    }

    List<String> names() {
        return Scope.names(columns);
    }

    /** The same columns with other values. */
    QueryRows with(Relation other, List<? extends Term> values) {
        return new QueryRows(
                other,
                IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i).withValue(values.get(i)))
                        .toList());
    }

    /** Computes each column apart, so that an outer join or a subtotal can make it null. */
    QueryRows computed() {
        return with(relation, relation.compute(values(), names()));
    }

    /** The plan of a query that is not correlated. Its columns have labels that differ, and are known to no other plan. */
    Plan plan() {
        return relation.select(values(), distinct(names()));
    }

    /** Gives a name that came before a number, as DuckDB does. */
    static List<String> distinct(List<String> names) {
        Set<String> written = new HashSet<>(names);
        Map<String, Integer> repeats = new HashMap<>();
        List<String> result = new ArrayList<>();
        for (String name : names) {
            String free = name;
            if (repeats.putIfAbsent(name, 0) != null) {
                do {
                    free = name + "_" + repeats.merge(name, 1, Integer::sum);
                } while (!written.add(free));
            }
            result.add(free);
        }
        return result;
    }
}
