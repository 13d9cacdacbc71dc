package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.plan.FilterNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.PropertyVisitor;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes an inner join of an outer one whose unmatched rows are dropped later, and an anti join of a left one of which only those are kept.
 * Either can then be reordered, and takes filters on both sides.
 *
 * @param notNull columns of the visited plan. A row in which one of them is null does not reach the result
 */
record OuterJoins(Set<Symbol> notNull) implements PropertyVisitor<Plan> {
    static Plan apply(Plan plan) {
        return plan.accept(new OuterJoins(Set.of()));
    }

    /** The columns that cannot be null where the condition is true. */
    private static Set<Symbol> requiredBy(Term condition) {
        if (!(condition instanceof Term.Call call)) {
            return propagatedBy(condition);
        } else if (call.is(LogicFunctions.AND) || call.is(LogicFunctions.OR)) {
            Set<Symbol> columns = new HashSet<>(requiredBy(call.argument(0)));
            Set<Symbol> second = requiredBy(call.argument(1));
            if (call.is(LogicFunctions.AND)) {
                columns.addAll(second);
            } else {
                columns.retainAll(second);
            }
            return columns;
        }
        return call.is(LogicFunctions.NOT)
                        && call.argument(0) instanceof Term.Call test
                        && test.is(ConditionalFunctions.IS_NULL)
                ? propagatedBy(test.argument(0))
                : propagatedBy(call);
    }

    /** The columns that make the term null if they are. */
    private static Set<Symbol> propagatedBy(Term term) {
        if (term instanceof Term.Call call && call.operation().host() instanceof HostForm.Strict) {
            return call.operands().stream()
                    .flatMap(operand -> propagatedBy(operand).stream())
                    .collect(Collectors.toSet());
        }
        return term instanceof Symbol column ? Set.of(column) : Set.of();
    }

    private static Plan visit(Plan plan, Collection<Symbol> first, Collection<Symbol> second) {
        return plan.accept(
                new OuterJoins(new HashSet<>(Lists.filter(Lists.concat(first, second), plan.output()::contains))));
    }

    @Override
    public Plan visitScan(ScanNode node, Plan plan) {
        return plan;
    }

    @Override
    public Plan visitShared(SharedNode node, Plan plan) {
        return plan;
    }

    @Override
    public Plan visitUnion(UnionNode node, Plan plan) {
        return plan.mapInputs(input -> input.accept(this));
    }

    @Override
    public Plan visitFilter(FilterNode node, Plan plan) {
        Plan input = visit(plan.input(0), notNull, requiredBy(node.condition()));
        return plan.withInputs(List.of(
                input.node() instanceof JoinNode join && keepsOnlyUnmatched(node, join)
                        ? unmatched(input, join)
                        : input));
    }

    private static boolean keepsOnlyUnmatched(FilterNode filter, JoinNode join) {
        return join.kind() == JoinKind.LEFT
                && !join.nullsMatch()
                && join.columns().stream().allMatch(column -> column.type().isComparable())
                && filter.condition().flatten(LogicFunctions.AND).stream()
                        .anyMatch(term -> term instanceof Term.Call test
                                && test.is(ConditionalFunctions.IS_NULL)
                                && join.rightKeys().stream().anyMatch(test.argument(0)::equals));
    }

    private static Plan unmatched(Plan plan, JoinNode join) {
        List<Symbol> left = plan.input(0).symbols();
        Plan anti = Plan.of(
                new JoinNode(JoinKind.ANTI, join.leftKeys(), join.rightKeys(), false, join.condition(), left),
                plan.inputs());
        return anti.project(ProjectNode.of(
                plan.symbols(), column -> anti.output().contains(column) ? column : Literal.nullOf(column.type())));
    }

    @Override
    public Plan visitProject(ProjectNode node, Plan plan) {
        return plan.mapInputs(input -> visit(
                input,
                notNull.stream()
                        .flatMap(column -> propagatedBy(node.definition(column)).stream())
                        .toList(),
                List.of()));
    }

    @Override
    public Plan visitUnary(UnaryNode node, Plan plan) {
        Stream<Symbol> passed = node.has(UnaryNode.Trait.COMMUTES_WITH_FILTERS)
                ? notNull.stream()
                        .flatMap(column -> Stream.ofNullable(
                                node.sourceOf(column, plan.input(0).output())))
                : Stream.empty();
        return plan.withInputs(List.of(visit(plan.input(0), passed.toList(), List.of())));
    }

    @Override
    public Plan visitJoin(JoinNode node, Plan plan) {
        JoinKind kind = node.kind();
        if (kind.pairs() && kind != JoinKind.SCALAR) {
            boolean keepsLeft = kind.keepsUnmatched(0)
                    && notNull.stream().noneMatch(plan.input(1).output()::contains);
            boolean keepsRight = kind.keepsUnmatched(1)
                    && notNull.stream().noneMatch(plan.input(0).output()::contains);
            kind = keepsLeft
                    ? (keepsRight ? JoinKind.FULL : JoinKind.LEFT)
                    : keepsRight ? JoinKind.RIGHT : JoinKind.INNER;
        }
        List<Plan> sides = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            List<Symbol> matched = kind.keepsUnmatched(side)
                    ? List.of()
                    : Lists.concat(node.nullsMatch() ? List.of() : node.keys(side), requiredBy(node.condition()));
            sides.add(visit(plan.input(side), side == 0 || kind.pairs() ? notNull : List.of(), matched));
        }
        return kind == node.kind() ? plan.withInputs(sides) : Plan.of(node.withKind(kind), sides);
    }
}
