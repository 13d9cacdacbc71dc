package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.List;
import java.util.function.Function;

/** Makes a call on placeholders fold, and count as one that can fail, exactly when it would with their values. */
final class PlaceholderCalls {
    private PlaceholderCalls() {}

    static Term resolve(TermBuilder t, Term.Call call, PlanGuards guards) {
        List<Term> arguments = call.arguments();
        Function<List<Term>, Term> with = values -> t.call(call.operation(), call.type(), values.toArray(Term[]::new));
        Term first = with.apply(arguments.stream().map(Placeholder::firstValue).toList());
        if (first instanceof Literal constant && constant.value() != null) {
            return call.type().isComparable()
                    ? guards.result(call, constant, with)
                    : with.apply(Placeholder.fixed(arguments));
        } else if (first instanceof Term.Call real && real.isChecked() != call.isChecked()) {
            return with.apply(Placeholder.fixed(arguments));
        }
        Placeholder.observe(arguments, with.andThen(PlaceholderCalls::outcome));
        return first instanceof Literal ? first : call;
    }

    /** All that the planner can tell about a result. */
    private static Object outcome(Term result) {
        return result instanceof Term.Call call ? call.isChecked() : result;
    }
}
