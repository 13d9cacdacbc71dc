package dev.reactorgpu.ops.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves conditions towards the sources. One that can fail stays where it was written, so that it never sees a row that
 * an earlier step would have removed.
 */
final class FilterPushdown {
    private FilterPushdown() {}

    static Plan apply(Plan plan) {
        return push(plan, List.of());
    }

    private static List<Term> those(List<Term> conditions, Predicate<Term> test) {
        return conditions.stream().filter(test).toList();
    }

    private static List<Term> both(List<Term> first, List<Term> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    /** None of the conditions can fail. */
    private static Plan push(Plan plan, List<Term> conditions) {
        Node node = plan.node();
        if (node instanceof Node.Filter filter) {
            List<Term> own = Conditions.split(filter.condition());
            return push(plan.input(0), both(those(own, term -> !term.canFail()), conditions))
                    .filter(those(own, Term::canFail));
        } else if (node instanceof Node.Scan scan) {
            List<Term> hints =
                    those(conditions, term -> ScanHints.toFilter(term).isPresent());
            return Plan.of(new Node.Scan(scan.source(), scan.columns(), hints, scan.rows()))
                    .filter(conditions);
        } else if (node instanceof Node.Join join) {
            return pushIntoJoin(plan, join, conditions);
        }
        Map<String, Term> passed = passedColumns(plan);
        Predicate<Term> passes = term -> !passed.isEmpty() && passed.keySet().containsAll(term.columns());
        List<Term> below = those(conditions, passes).stream()
                .map(term -> term.replace(column -> requireNonNull(passed.get(column.name()))))
                .toList();
        return plan.mapInputs(input -> push(input, below)).filter(those(conditions, passes.negate()));
    }

    /** The columns by which it makes no difference whether rows are dropped before the node or after it. */
    private static Map<String, Term> passedColumns(Plan plan) {
        Node node = plan.node();
        List<Named> columns = List.of();
        if (node instanceof Node.Project project) {
            columns = project.columns().stream()
                    .filter(named -> !(named.term() instanceof Term.Call))
                    .toList();
        } else if (node instanceof Node.Aggregate aggregate) {
            columns = Named.columns(plan.schema(), aggregate.keys());
        } else if (node instanceof Node.Explode explode) {
            columns = Named.columns(
                    plan.schema(),
                    plan.names().stream()
                            .filter(name -> !name.equals(explode.column()))
                            .toList());
        } else if (node instanceof Node.Union
                || node instanceof Node.Repartition
                || (node instanceof Node.Sort sort && sort.limit() == Node.ALL_ROWS)) {
            columns = Named.columns(plan.schema(), plan.names());
        }
        return columns.stream().collect(Collectors.toMap(Named::name, Named::term));
    }

    private static Plan pushIntoJoin(Plan plan, Node.Join join, List<Term> conditions) {
        JoinKind kind = join.kind();
        boolean inner = kind == JoinKind.INNER;
        // Above an inner join, a filter means the same as the join's own condition.
        List<Term> above = new ArrayList<>(inner ? List.of() : conditions);
        List<Term> own = new ArrayList<>(both(Conditions.split(join.condition()), inner ? conditions : List.of()));
        List<Plan> sides = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            List<String> columns = plan.input(side).names();
            List<Term> pushed = new ArrayList<>();
            if ((side == 0 ? kind.right() : kind.left()) != JoinKind.Keep.UNMATCHED && (side == 0 || kind.pairs())) {
                pushed.addAll(take(above, columns));
            }
            if ((side == 0 ? kind.left() : kind.right()) != JoinKind.Keep.UNMATCHED) {
                pushed.addAll(take(own, columns));
            }
            sides.add(push(
                    plan.input(side),
                    pushed.stream()
                            .flatMap(term -> Conditions.split(term).stream())
                            .distinct()
                            .toList()));
        }
        return Plan.of(withKeysFrom(own, join, plan.input(0).names()), sides).filter(above);
    }

    /** Removes and returns the conditions on only these columns, and adds what the others imply about them. */
    private static List<Term> take(List<Term> conditions, List<String> columns) {
        List<Term> movable = those(conditions, term -> !term.canFail());
        List<Term> taken = those(movable, term -> columns.containsAll(term.columns()));
        conditions.removeAll(taken);
        return both(
                taken,
                movable.stream()
                        .filter(conditions::contains)
                        .flatMap(term -> Conditions.implied(term, columns).stream())
                        .toList());
    }

    /** Turns each equality between the sides into a key, where equal values have equal bits. */
    private static Node.Join withKeysFrom(List<Term> conditions, Node.Join join, List<String> leftColumns) {
        List<String> leftKeys = new ArrayList<>(join.leftKeys());
        List<String> rightKeys = new ArrayList<>(join.rightKeys());
        List<Term> rest = new ArrayList<>();
        for (Term condition : conditions) {
            if (!join.nullsMatch()
                    && condition instanceof Term.Call call
                    && call.op() == Op.EQUAL
                    && call.argument(0) instanceof Term.Column a
                    && call.argument(1) instanceof Term.Column b
                    && a.type().equals(b.type())
                    && !a.type().is(ValueType.Kind.FLOAT)
                    && leftColumns.contains(a.name()) != leftColumns.contains(b.name())) {
                leftKeys.add((leftColumns.contains(a.name()) ? a : b).name());
                rightKeys.add((leftColumns.contains(a.name()) ? b : a).name());
            } else {
                rest.add(condition);
            }
        }
        return new Node.Join(join.kind(), leftKeys, rightKeys, join.nullsMatch(), Conditions.all(rest), join.output());
    }
}
