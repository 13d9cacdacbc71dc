package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes conditions apart and puts them together. */
final class Conditions {
    private static final Terms TERMS = new Terms("a filter");

    private Conditions() {}

    static Term all(List<Term> conditions) {
        return TERMS.join(Op.AND, conditions);
    }

    /** The conditions that must all hold. What every alternative of an OR asks for is among them. */
    static List<Term> split(Term condition) {
        Set<Term> result = new LinkedHashSet<>();
        for (Term part : condition.operands(Op.AND)) {
            List<Term> alternatives = part.operands(Op.OR);
            if (alternatives.size() > 1 && !part.canFail()) {
                alternatives.get(0).operands(Op.AND).stream()
                        .filter(shared -> alternatives.stream()
                                .allMatch(other -> other.operands(Op.AND).contains(shared)))
                        .forEach(result::add);
            }
            result.add(part);
        }
        result.remove(Term.Literal.TRUE);
        return List.copyOf(result);
    }

    /** What an OR implies about only the given columns, if each of its alternatives says something about them. */
    static Optional<Term> implied(Term condition, List<String> columns) {
        List<Term> alternatives = condition.operands(Op.OR).stream()
                .map(alternative -> all(alternative.operands(Op.AND).stream()
                        .filter(part -> columns.containsAll(part.columns()))
                        .toList()))
                .toList();
        return alternatives.contains(Term.Literal.TRUE)
                ? Optional.empty()
                : Optional.of(TERMS.join(Op.OR, alternatives));
    }
}
