package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.cudf.RegexFunctions;
import java.util.ArrayList;
import java.util.List;

/**
 * A condition as tests, each of which sees only the rows that passed those before it. A kernel computes all of its term for every row, and
 * a regular expression costs far more than copying the rows does. So those come last, after a search for the plain text that they need.
 */
public record StagedCondition(List<Term> stages) {
    public static StagedCondition of(Term condition) {
        List<Term> cheap = new ArrayList<>();
        List<Term> costly = new ArrayList<>();
        for (Term conjunct : condition.flatten(LogicFunctions.AND)) {
            (conjunct.contains(StagedCondition::isCostly) ? costly : cheap).add(conjunct);
            RegexFunctions.impliedLike(conjunct).ifPresent(cheap::add);
        }
        return new StagedCondition(
                cheap.isEmpty() || costly.isEmpty() || condition.canFail()
                        ? List.of(condition)
                        : List.of(Conditions.all(cheap), Conditions.all(costly)));
    }

    private static boolean isCostly(Term term) {
        return term instanceof Term.Call call
                && (call.is(RegexFunctions.MATCHES)
                        || call.is(RegexFunctions.EXTRACT)
                        || call.is(RegexFunctions.REPLACE_MATCHES)
                        || call.is(RegexFunctions.REPLACE_GROUPS));
    }
}
