package dev.reactorgpu.ops.internal.optimizer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.ZoneFunctions;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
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
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves conditions towards the sources. One that can fail stays where it was written, so that it never sees a row that an earlier step
 * would have removed.
 *
 * @param conditions on the visited plan's columns. None can fail
 * @param shared hears of those that reach each use of a shared plan
 */
record FilterPushdown(List<Term> conditions, BiConsumer<SharedNode, List<Term>> shared)
        implements PropertyVisitor<Plan> {
    private Plan push(Plan plan, List<Term> others) {
        return plan.accept(new FilterPushdown(others, shared));
    }

    private static List<Term> both(List<Term> first, List<Term> second) {
        return Lists.distinct(Lists.concat(first, second));
    }

    @Override
    public Plan visitFilter(FilterNode node, Plan plan) {
        List<Term> own = Conditions.split(node.condition());
        return push(plan.input(0), Lists.concat(Lists.filter(own, term -> !term.canFail()), conditions))
                .filter(Lists.filter(own, Term::canFail))
                .select(node.columns());
    }

    @Override
    public Plan visitScan(ScanNode node, Plan plan) {
        List<Term> accepted = new ArrayList<>(node.conditions());
        List<Term> left = new ArrayList<>();
        for (Term condition : Lists.distinct(conditions)) {
            TableSnapshot.Pushdown answer = ColumnPredicate.impliedBy(condition)
                    .map(node.table()::pushdown)
                    .orElse(TableSnapshot.Pushdown.NONE);
            if (answer != TableSnapshot.Pushdown.NONE) {
                accepted.add(condition);
            }
            if (answer != TableSnapshot.Pushdown.EXACT
                    || ColumnPredicate.of(condition).isEmpty()) {
                left.add(condition);
            }
        }
        return Plan.of(new ScanNode(node.table(), node.columns(), Lists.distinct(accepted)))
                .filter(left);
    }

    @Override
    public Plan visitShared(SharedNode node, Plan plan) {
        shared.accept(node, conditions);
        return plan.filter(Lists.distinct(conditions));
    }

    @Override
    public Plan visitUnion(UnionNode node, Plan plan) {
        return plan.mapInputs(input -> push(input, conditions));
    }

    /** A constant counts as passed on, too, and so does a timestamp in another zone. */
    @Override
    public Plan visitProject(ProjectNode node, Plan plan) {
        return pushThrough(
                plan,
                symbol -> ZoneFunctions.withoutZoneChanges(node.definition(symbol)) instanceof Term.Call
                        ? null
                        : node.definition(symbol));
    }

    /** Only a condition on the keys drops whole groups. */
    @Override
    public Plan visitDistinctOn(DistinctOnNode node, Plan plan) {
        return pushThrough(plan, symbol -> node.keys().contains(symbol) ? symbol : null);
    }

    @Override
    public Plan visitUnary(UnaryNode node, Plan plan) {
        return node.has(UnaryNode.Trait.COMMUTES_WITH_FILTERS)
                ? pushThrough(
                        plan, symbol -> node.sourceOf(symbol, plan.input(0).output()))
                : plan.mapInputs(input -> push(input, List.of())).filter(Lists.distinct(conditions));
    }

    private Plan pushThrough(Plan plan, Function<Symbol, @Nullable Term> passed) {
        List<Term> below = new ArrayList<>();
        List<Term> above = new ArrayList<>();
        for (Term condition : conditions) {
            if (condition.contains(term -> term instanceof Symbol symbol && passed.apply(symbol) == null)) {
                above.add(condition);
            } else {
                Term moved = condition.replace(symbol -> requireNonNull(passed.apply(symbol)));
                below.addAll(moved.symbols().isEmpty() && Conditions.isAlwaysTrue(moved) ? List.of() : List.of(moved));
            }
        }
        return plan.mapInputs(input -> push(input, below)).filter(Lists.distinct(above));
    }

    @Override
    public Plan visitJoin(JoinNode join, Plan plan) {
        JoinKind kind = join.kind();
        boolean inner = kind == JoinKind.INNER || kind == JoinKind.SCALAR;
        // Above an inner join, a filter means the same as the join's own condition.
        List<Term> above = new ArrayList<>(inner ? List.of() : Lists.distinct(conditions));
        List<Term> own = new ArrayList<>(both(Conditions.split(join.condition()), inner ? conditions : List.of()));
        List<List<Term>> pushed = List.of(new ArrayList<>(), new ArrayList<>());
        for (int side = 0; side < 2; side++) {
            RowType columns = plan.input(side).output();
            if (!kind.keepsUnmatched(1 - side) && (side == 0 || kind.pairs())) {
                take(above, columns).stream().map(Conditions::split).forEach(pushed.get(side)::addAll);
            }
            if (!kind.keepsUnmatched(side)) {
                take(own, columns).stream().map(Conditions::split).forEach(pushed.get(side)::addAll);
            }
        }
        JoinNode keyed = withKeysFrom(own, join, plan.input(0).output());
        List<Plan> sides = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            List<Term> mirrored = kind.keepsUnmatched(side) || keyed.keys(side).isEmpty()
                    ? List.of()
                    : acrossKeys(
                            both(pushed.get(1 - side), KnownConditions.on(keyed.keys(1 - side), plan.input(1 - side))),
                            keyed,
                            side);
            sides.add(push(plan.input(side), both(pushed.get(side), mirrored)));
        }
        return Plan.of(keyed, sides).filter(above);
    }

    /** What conditions on the other side's keys say about this side's. Only those that a source can skip rows by are worth a step. */
    private static List<Term> acrossKeys(List<Term> conditions, JoinNode join, int side) {
        List<Symbol> from = join.keys(1 - side);
        return conditions.stream()
                .filter(term -> from.containsAll(term.symbols())
                        && ColumnPredicate.impliedBy(term).isPresent()
                        && !isNotNull(term))
                .map(term -> term.replace(key -> join.keys(side).get(from.indexOf(key))))
                .toList();
    }

    private static boolean isNotNull(Term term) {
        return term instanceof Term.Call call && call.is(LogicFunctions.NOT);
    }

    /** Removes and returns the conditions on only these columns, and adds what the others imply about them. */
    private static List<Term> take(List<Term> conditions, RowType columns) {
        Predicate<Term> fits = term -> !term.canFail() && columns.containsAll(term.symbols());
        List<Term> taken = Lists.filter(conditions, fits);
        conditions.removeIf(fits);
        return both(
                taken,
                conditions.stream()
                        .filter(term -> !term.canFail())
                        .flatMap(term -> Conditions.implied(term, columns).stream())
                        .toList());
    }

    /** Turns each equality between the sides into a key, where equal values have equal bits. */
    private static JoinNode withKeysFrom(List<Term> conditions, JoinNode join, RowType left) {
        List<Symbol> leftKeys = new ArrayList<>(join.leftKeys());
        List<Symbol> rightKeys = new ArrayList<>(join.rightKeys());
        List<Term> rest = new ArrayList<>();
        for (Term condition : conditions) {
            if (!join.nullsMatch()
                    && condition instanceof Term.Call call
                    && call.is(ComparisonFunctions.EQUAL)
                    && call.argument(0) instanceof Symbol a
                    && call.argument(1) instanceof Symbol b
                    && a.type().equals(b.type())
                    && !a.type().is(Kind.FLOAT)
                    && left.contains(a) != left.contains(b)) {
                leftKeys.add(left.contains(a) ? a : b);
                rightKeys.add(left.contains(a) ? b : a);
            } else {
                rest.add(condition);
            }
        }
        return join.withKeys(leftKeys, rightKeys).withCondition(Conditions.all(rest));
    }
}
