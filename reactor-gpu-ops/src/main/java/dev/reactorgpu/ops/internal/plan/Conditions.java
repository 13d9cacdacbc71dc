package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Takes conditions apart and puts them together. */
public final class Conditions {
    private static final TermBuilder T = new TermBuilder("a filter");

    private Conditions() {}

    public static Term all(List<Term> conditions) {
        return T.and(conditions);
    }

    /** The conditions that must all hold. What every alternative of an OR asks for is among them. */
    public static List<Term> split(Term condition) {
        Set<Term> result = new LinkedHashSet<>();
        for (Term conjunct : condition.flatten(LogicFunctions.AND)) {
            List<Term> alternatives = conjunct.flatten(LogicFunctions.OR);
            if (alternatives.size() > 1 && !conjunct.canFail()) {
                alternatives.get(0).flatten(LogicFunctions.AND).stream()
                        .filter(shared -> alternatives.stream()
                                .allMatch(other ->
                                        other.flatten(LogicFunctions.AND).contains(shared)))
                        .forEach(result::add);
            }
            result.add(conjunct);
        }
        result.remove(Literal.TRUE);
        return List.copyOf(result);
    }

    /** Whether a condition on constants is known to hold, as one is after a projection has replaced its columns. */
    public static boolean isAlwaysTrue(Term condition) {
        if (condition instanceof Term.Call call && (call.is(LogicFunctions.AND) || call.is(LogicFunctions.OR))) {
            Stream<Term> sides = call.arguments().stream();
            return call.is(LogicFunctions.AND)
                    ? sides.allMatch(Conditions::isAlwaysTrue)
                    : sides.anyMatch(Conditions::isAlwaysTrue);
        }
        return Literal.TRUE.equals(
                condition instanceof Term.Call call && !call.contains(Placeholder::is)
                        ? T.call(call.operation(), call.type(), call.arguments().toArray(Term[]::new))
                        : condition);
    }

    /** What an OR implies about only the given columns, if each of its alternatives says something about them. */
    public static Optional<Term> implied(Term condition, RowType columns) {
        List<Term> alternatives = condition.flatten(LogicFunctions.OR).stream()
                .map(alternative -> all(Lists.filter(
                        alternative.flatten(LogicFunctions.AND), conjunct -> columns.containsAll(conjunct.symbols()))))
                .toList();
        return alternatives.contains(Literal.TRUE) ? Optional.empty() : Optional.of(T.or(alternatives));
    }
}
