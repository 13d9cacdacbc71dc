package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The value of a {@link Literal} that depends on parameters, in a plan that will be kept. It stands for any value but null, and is
 * replaced before the plan runs. A rule that needs to know more asks with {@link #observe}, and the plan then serves only the
 * parameters that give the same answer.
 */
public final class Placeholder {
    final PlanGuards guards;
    final int slot;

    /** What it is in the run that makes the plan. */
    final Literal first;

    Placeholder(PlanGuards guards, int slot, Literal first) {
        this.guards = guards;
        this.slot = slot;
        this.first = first;
    }

    static @Nullable Placeholder of(Term term) {
        return term instanceof Literal literal && literal.value() instanceof Placeholder placeholder
                ? placeholder
                : null;
    }

    public static boolean is(Term term) {
        return of(term) != null;
    }

    /** The term itself, or the literal that it is in the first run. Only an estimate may rest on this. */
    public static Term firstValue(Term term) {
        Placeholder placeholder = of(term);
        return placeholder == null ? term : placeholder.first;
    }

    /** Asks a question about some terms, with real literals in place of those that are placeholders. Answers are compared by equals. */
    public static <T> T observe(List<Term> terms, Function<List<Term>, T> question) {
        T answer = question.apply(terms.stream().map(Placeholder::firstValue).toList());
        PlanGuards guards = guardsOf(terms);
        if (guards != null) {
            guards.require(terms, values -> answer.equals(question.apply(values)));
        }
        return answer;
    }

    /** The same terms with real literals, which ties the plan to those values. */
    public static List<Term> fixed(List<Term> terms) {
        return observe(terms, values -> values);
    }

    /** Null if none of the terms is a placeholder. */
    public static @Nullable PlanGuards guardsOf(List<Term> terms) {
        for (Term term : terms) {
            Placeholder placeholder = of(term);
            if (placeholder != null) {
                return placeholder.guards;
            }
        }
        return null;
    }

    @Override
    public String toString() {
        return first.toString();
    }
}
