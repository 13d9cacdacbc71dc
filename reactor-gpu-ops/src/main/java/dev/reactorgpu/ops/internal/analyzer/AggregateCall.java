package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.AggregateState;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A call of a registered aggregate function, as the user wrote it.
 *
 * @param order the one in which the function sees the rows, if it takes one
 * @param filters what a row must meet to count
 * @param distinct whether equal values count once
 * @param name that of the column that it makes
 */
public record AggregateCall(
        String function,
        List<UnresolvedExpr> values,
        List<UnresolvedExpr.Sorted> order,
        List<UnresolvedExpr> filters,
        boolean distinct,
        String text,
        String name) {
    public static final AggregateCall COUNT_OF_ROWS =
            of("count", List.of(Literals.of(true)), List.of(), "count()").named("count");

    public static AggregateCall of(
            String function, List<UnresolvedExpr> values, List<UnresolvedExpr.Sorted> order, String text) {
        return new AggregateCall(function, values, order, List.of(), false, text, text);
    }

    public AggregateCall named(String column) {
        return new AggregateCall(function, values, order, filters, distinct, text, column);
    }

    /** Takes the new call's text, which also names it. */
    public AggregateCall distinctly(String spelled) {
        return new AggregateCall(function, values, order, filters, true, spelled, spelled);
    }

    /** The new call is named by its text. */
    public AggregateCall filtered(UnresolvedExpr condition) {
        String spelled = text + ".filter(" + condition + ")";
        return new AggregateCall(
                function, values, order, Lists.concat(filters, List.of(condition)), distinct, spelled, spelled);
    }

    /** Every expression in it. */
    public List<UnresolvedExpr> arguments() {
        return Stream.of(values.stream(), order.stream().map(UnresolvedExpr.Sorted::value), filters.stream())
                .flatMap(part -> part)
                .toList();
    }

    /** Whether state columns alone compute it, so that {@link #declare} works and a window's frame can have it. */
    public boolean hasState() {
        return !distinct
                && (form() instanceof AggregateFunction.Definition || form() instanceof AggregateFunction.Ordered);
    }

    void requireState() {
        if (!hasState()) {
            throw new TermBuilder(text)
                    .error((distinct ? "an aggregate of distinct values" : function)
                            + " can be a total, but it cannot run or slide");
        }
    }

    AggregateFunction.Form form() {
        return FunctionRegistry.aggregate(function).form();
    }

    /** The values as terms that fit the function, then the sort keys, and then one condition if it has filters. */
    List<Term> arguments(PlanBuilder rows) {
        TermBuilder t = new TermBuilder(text);
        List<Term> terms = new ArrayList<>(FunctionRegistry.aggregate(function)
                .signature()
                .coerce(t, values.stream().map(rows::term).toList()));
        order.forEach(key -> terms.add(t.key(t.comparable(rows.term(key.value())))));
        if (!filters.isEmpty()) {
            terms.add(t.and(filters.stream()
                    .map(filter -> t.condition(rows.term(filter)))
                    .toList()));
        }
        return terms;
    }

    /** This and the next two take what {@link #arguments(PlanBuilder)} gave. */
    List<Term> valuesIn(List<Term> arguments) {
        return arguments.subList(0, values.size());
    }

    List<Term> sortKeysIn(List<Term> arguments) {
        return arguments.subList(values.size(), values.size() + order.size());
    }

    Term conditionIn(List<Term> arguments) {
        return filters.isEmpty() ? Literal.TRUE : arguments.get(arguments.size() - 1);
    }

    List<SortOrder> directions() {
        return order.stream().map(UnresolvedExpr.Sorted::order).toList();
    }

    /** Declares the state, and returns the result in terms of it. */
    Term declare(AggregateState state, List<Term> arguments) {
        requireState();
        return declare(state, arguments, conditionIn(arguments));
    }

    /** The same for rows that are distinct already if they must be, and with another condition. */
    Term declare(AggregateState state, List<Term> arguments, Term condition) {
        TermBuilder t = new TermBuilder(text);
        List<Term> kept = where(condition, valuesIn(arguments));
        return form() instanceof AggregateFunction.Ordered ordered
                ? ordered.declare(t, state, kept.get(0), where(condition, sortKeysIn(arguments)), directions())
                : ((AggregateFunction.Definition) form()).declare(t, state, kept);
    }

    /** Functions skip nulls, so a row is left out by making its terms null. Of a nested value they only ask whether it is null. */
    List<Term> where(Term condition, List<Term> terms) {
        if (condition.equals(Literal.TRUE)) {
            return terms;
        }
        TermBuilder t = new TermBuilder(text);
        return terms.stream()
                .map(term -> term.type().isComparable()
                        ? t.choose(condition, term, Literal.nullOf(term.type()))
                        : t.choose(
                                t.and(condition, t.not(t.isNull(term))), Literal.TRUE, Literal.nullOf(ValueType.BOOL)))
                .toList();
    }
}
