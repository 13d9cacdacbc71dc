package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.ZoneFunctions;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** A condition that only compares columns with constants, so that a source can check it against its statistics. */
public sealed interface ColumnPredicate extends Serializable {
    enum Test {
        EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL,
        /** It has any number of values. */
        IN,
        /** This and the next have no value. */
        IS_NULL,
        IS_NOT_NULL
    }

    /** A test of one column. None of its values is null. */
    record Comparison(String column, Test test, List<Literal> values) implements ColumnPredicate {}

    /** Both sides must hold, or one of them. */
    record Junction(boolean both, ColumnPredicate left, ColumnPredicate right) implements ColumnPredicate {}

    /** The same condition, on the columns' labels, if it has this form. */
    static Optional<ColumnPredicate> of(Term condition) {
        return translate(condition, true);
    }

    /** A predicate that holds wherever the condition is true, if there is a useful one. */
    static Optional<ColumnPredicate> impliedBy(Term condition) {
        return translate(condition, false);
    }

    private static Optional<ColumnPredicate> translate(Term condition, boolean exactly) {
        if (!(condition instanceof Term.Call call)) {
            return Optional.empty();
        } else if (call.is(LogicFunctions.AND) || call.is(LogicFunctions.OR)) {
            boolean both = call.is(LogicFunctions.AND);
            Optional<ColumnPredicate> left = translate(call.argument(0), exactly);
            Optional<ColumnPredicate> right = translate(call.argument(1), exactly);
            if (left.isPresent() && right.isPresent()) {
                return Optional.of(new Junction(both, left.get(), right.get()));
            }
            return both && !exactly ? left.or(() -> right) : Optional.empty();
        } else if (call.is(ConditionalFunctions.IS_NULL)) {
            return compare(call, Test.IS_NULL);
        } else if (call.is(LogicFunctions.NOT)
                && call.argument(0) instanceof Term.Call inner
                && inner.is(ConditionalFunctions.IS_NULL)) {
            return compare(inner, Test.IS_NOT_NULL);
        } else if (call.is(ComparisonFunctions.IN_SORTED)) {
            return compare(call, Test.IN);
        } else if (call.is(ComparisonFunctions.EQUAL)) {
            return eitherWay(call, Test.EQUAL, Test.EQUAL);
        } else if (call.is(ComparisonFunctions.LESS)) {
            return eitherWay(call, Test.LESS, Test.GREATER);
        }
        return call.is(ComparisonFunctions.LESS_OR_EQUAL)
                ? eitherWay(call, Test.LESS_OR_EQUAL, Test.GREATER_OR_EQUAL)
                : Optional.empty();
    }

    private static Optional<ColumnPredicate> eitherWay(Term.Call call, Test columnFirst, Test valueFirst) {
        return compare(call, columnFirst).or(() -> compare(call.argument(1), valueFirst, List.of(call.argument(0))));
    }

    private static Optional<ColumnPredicate> compare(Term.Call call, Test test) {
        return compare(
                call.argument(0),
                test,
                call.arguments().subList(1, call.arguments().size()));
    }

    private static Optional<ColumnPredicate> compare(Term term, Test test, List<Term> values) {
        return ZoneFunctions.withoutZoneChanges(term) instanceof Symbol column
                        && column.type().isComparable()
                        && !column.type().is(Kind.NULL)
                        && values.stream()
                                .allMatch(value -> value instanceof Literal literal && literal.value() != null)
                ? Optional.of(new Comparison(
                        column.label(),
                        test,
                        values.stream().map(Literal.class::cast).toList()))
                : Optional.empty();
    }
}
