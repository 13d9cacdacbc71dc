package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Makes joins of plans and conditions. It finds the keys and avoids cross products. The optimizer chooses the order. */
final class Joins {
    private final Analysis analysis;

    Joins(Analysis analysis) {
        this.analysis = analysis;
    }

    /** The combinations of the inputs' rows that meet all conditions. */
    Plan inner(List<Plan> inputs, List<Term> conditions) {
        if (inputs.size() == 1) {
            return inputs.get(0).filter(conditions);
        }
        List<Plan> tables = new ArrayList<>(inputs);
        List<Equality> keys = new ArrayList<>();
        List<Term> others = new ArrayList<>();
        for (Term condition : conditions) {
            Equality key = Equality.of(condition);
            if (key == null) {
                others.add(condition);
            } else {
                keys.add(computedByTables(key, tables));
            }
        }
        Plan all = linked(tables, keys);
        while (!tables.isEmpty()) {
            all = join(JoinKind.INNER, all, linked(tables, keys), List.of(), List.of());
        }
        keys.forEach(key -> others.add(key.condition()));
        return all.filter(others);
    }

    /** A computed column between two joins would fix their order. */
    private Equality computedByTables(Equality key, List<Plan> tables) {
        int left = indexOf(key.left(), tables);
        int right = indexOf(key.right(), tables);
        if (left < 0 || right < 0 || left == right) {
            return key;
        }
        return new Equality(
                computedBy(key.left(), left, tables), computedBy(key.right(), right, tables), key.nullsMatch());
    }

    private static int indexOf(Term value, List<Plan> tables) {
        Set<Symbol> columns = value.symbols();
        return IntStream.range(0, tables.size())
                .filter(i -> tables.get(i).output().containsAll(columns))
                .findFirst()
                .orElse(-1);
    }

    private Symbol computedBy(Term value, int index, List<Plan> tables) {
        Map<Symbol, Term> added = new LinkedHashMap<>();
        Symbol column = analysis.column(value, added);
        tables.set(index, tables.get(index).with(added));
        return column;
    }

    /** Joins the first table and all that keys link to it, and removes those tables and keys. */
    private Plan linked(List<Plan> tables, List<Equality> keys) {
        Plan joined = tables.remove(0);
        for (int i = 0; i < tables.size(); i++) {
            List<Equality> found = take(keys, joined, tables.get(i));
            if (!found.isEmpty()) {
                joined = join(JoinKind.INNER, joined, tables.remove(i), found, List.of());
                i = -1;
            }
        }
        return joined;
    }

    private static List<Equality> take(List<Equality> keys, Plan left, Plan right) {
        List<Equality> found = new ArrayList<>();
        keys.removeIf(key -> {
            Equality oriented = key.between(left.output()::contains, right.output()::contains);
            return oriented != null && found.add(oriented);
        });
        return found;
    }

    Plan join(JoinKind kind, Plan left, Plan right, List<Term> conditions) {
        List<Equality> keys = new ArrayList<>();
        List<Term> others = new ArrayList<>();
        for (Term condition : Conditions.split(Conditions.all(conditions))) {
            Equality key = Equality.of(condition);
            Equality oriented = key == null ? null : key.between(left.output()::contains, right.output()::contains);
            if (oriented == null) {
                others.add(condition);
            } else {
                keys.add(oriented);
            }
        }
        return join(kind, left, right, keys, others);
    }

    private Plan join(JoinKind kind, Plan left, Plan right, List<Equality> equalities, List<Term> others) {
        boolean nullsMatch = !equalities.isEmpty() && equalities.stream().allMatch(Equality::nullsMatch);
        List<Equality> keys = equalities.stream()
                .flatMap(key -> (nullsMatch ? List.of(key) : key.withoutNulls()).stream())
                .distinct()
                .toList();
        Map<Symbol, Term> onLeft = new LinkedHashMap<>();
        Map<Symbol, Term> onRight = new LinkedHashMap<>();
        JoinNode join = new JoinNode(
                kind,
                keys.stream().map(key -> analysis.column(key.left(), onLeft)).toList(),
                keys.stream().map(key -> analysis.column(key.right(), onRight)).toList(),
                nullsMatch,
                Conditions.all(others),
                Lists.concat(left.symbols(), kind.pairs() ? right.symbols() : List.of()));
        return Plan.of(join, left.with(onLeft), right.with(onRight));
    }
}
