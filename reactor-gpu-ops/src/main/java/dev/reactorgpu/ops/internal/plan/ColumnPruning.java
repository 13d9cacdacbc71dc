package dev.reactorgpu.ops.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/** Drops each column as early as nothing needs it. At least one always stays, to carry the rows. */
final class ColumnPruning {
    private final Map<Integer, Set<String>> neededOfShared = new HashMap<>();

    /** What the plans that were pruned so far need of a shared plan. */
    Set<String> neededOf(int shared) {
        return neededOfShared.getOrDefault(shared, Set.of());
    }

    /** Gives a plan with those of its columns that are wanted, in their old order. */
    Plan prune(Plan plan, Set<String> wanted) {
        List<String> needed = plan.names().stream().filter(wanted::contains).toList();
        if (needed.isEmpty()) {
            needed = List.of(cheapestColumn(plan));
        }
        return merged(narrow(plan, needed).select(needed));
    }

    private static String cheapestColumn(Plan plan) {
        Set<String> read = plan.node().reads();
        Comparator<Field> alreadyRead = Comparator.comparing(field -> !read.contains(field.getName()));
        return Collections.min(plan.schema().getFields(), alreadyRead.thenComparing(Schemas::width))
                .getName();
    }

    private Plan narrow(Plan plan, List<String> needed) {
        Node node = plan.node();
        Set<String> below = new HashSet<>(node.reads());
        if (node instanceof Node.Scan scan) {
            return Plan.of(scan.withColumns(Schemas.select(scan.columns(), needed)));
        } else if (node instanceof Node.Shared shared) {
            neededOfShared
                    .computeIfAbsent(shared.number(), number -> new HashSet<>())
                    .addAll(needed);
            // Other consumers may need more columns, so this selection must stay even if it looks idle.
            return Plan.of(new Node.Project(Named.columns(plan.schema(), needed)), plan);
        } else if (node instanceof Node.Project project) {
            List<Named> kept = project.columns().stream()
                    .filter(named -> needed.contains(named.name()))
                    .toList();
            kept.forEach(named -> below.addAll(named.term().columns()));
            return merged(prune(plan.input(0), below).project(kept));
        } else if (node instanceof Node.Apply) {
            below.addAll(plan.input(0).names());
        } else if (!(node instanceof Node.Aggregate)) {
            below.addAll(needed);
        }
        if (node instanceof Node.Filter filter) {
            node = new Node.Filter(filter.condition(), needed);
        } else if (node instanceof Node.Join join) {
            node = new Node.Join(
                    join.kind(), join.leftKeys(), join.rightKeys(), join.nullsMatch(), join.condition(), needed);
        }
        return Plan.of(
                node, plan.inputs().stream().map(input -> prune(input, below)).toList());
    }

    /** Makes one projection of two if either only chooses columns, because then nothing is computed twice. */
    private static Plan merged(Plan plan) {
        if (plan.node() instanceof Node.Project outer
                && plan.input(0).node() instanceof Node.Project inner
                && (plan.isSelection() || plan.input(0).isSelection())) {
            Map<String, Term> terms = inner.columns().stream().collect(Collectors.toMap(Named::name, Named::term));
            List<Named> columns = outer.columns().stream()
                    .map(named -> new Named(
                            named.name(), named.term().replace(column -> requireNonNull(terms.get(column.name())))))
                    .toList();
            return Plan.of(new Node.Project(columns), plan.input(0).inputs());
        }
        return plan;
    }
}
