package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A condition that a join can check with a key.
 *
 * @param left has the type of the right value, and equal bits where the two are equal
 */
record Equality(Term left, Term right, boolean nullsMatch) {
    private static final TermBuilder T = new TermBuilder("a join's key");

    /** Null for any other condition, and for one that has a constant on a side. */
    static @Nullable Equality of(Term condition) {
        boolean nullsMatch = condition instanceof Term.Call call && call.is(ConditionalFunctions.COALESCE);
        if (!((nullsMatch ? condition.arguments().get(0) : condition) instanceof Term.Call equal
                && equal.is(ComparisonFunctions.EQUAL))) {
            return null;
        }
        Term left = equal.argument(0);
        Term right = equal.argument(1);
        if (left.symbols().isEmpty()
                || right.symbols().isEmpty()
                || (nullsMatch && !areBothNull(condition.arguments().get(1), left, right))) {
            return null;
        }
        TermBuilder t = new TermBuilder(equal.source());
        ValueType type = t.common(left, right);
        return new Equality(t.key(t.cast(left, type)), t.key(t.cast(right, type)), nullsMatch);
    }

    private static boolean areBothNull(Term test, Term left, Term right) {
        return test.withoutSources()
                .equals(T.and(T.isNull(left), T.isNull(right)).withoutSources());
    }

    /** The same with the left value from some columns and the right one from others, or null if it is not so. */
    @Nullable
    Equality between(Predicate<Symbol> first, Predicate<Symbol> second) {
        if (left.symbols().stream().allMatch(first) && right.symbols().stream().allMatch(second)) {
            return this;
        }
        return right.symbols().stream().allMatch(first)
                        && left.symbols().stream().allMatch(second)
                ? new Equality(/* left= */ right, /* right= */ left, nullsMatch)
                : null;
    }

    Term condition() {
        return nullsMatch ? T.same(left, right) : T.equal(left, right);
    }

    /** The same as keys in which a null matches nothing. */
    List<Equality> withoutNulls() {
        if (!nullsMatch) {
            return List.of(this);
        }
        Literal any = new Literal(
                switch (left.type().kind()) {
                    case BOOL -> false;
                    case FLOAT -> 0.0;
                    case DECIMAL -> BigDecimal.valueOf(0, left.type().scale());
                    case STRING, BINARY -> "";
                    default -> 0L;
                },
                left.type());
        Equality nulls = new Equality(T.isNull(left), T.isNull(right), false);
        return left.type().is(Kind.NULL)
                ? List.of(nulls)
                : List.of(nulls, new Equality(T.coalesce(left, any), T.coalesce(right, any), false));
    }
}
