package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Query;
import dev.reactorgpu.ops.internal.plan.SharedNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Pushes filters down in a whole query. A shared plan gets what all its consumers have in common, and each still checks its own. */
final class SharedFilters {
    private static final TermBuilder T = new TermBuilder("a filter");

    private SharedFilters() {}

    /** A shared plan's consumers come after it, so they are done first. */
    static Query apply(Query query) {
        Map<Integer, List<List<Term>>> consumers = new HashMap<>();
        BiConsumer<SharedNode, List<Term>> listener = (use, conditions) -> consumers
                .computeIfAbsent(use.number(), unused -> new ArrayList<>())
                .add(conditions);
        Plan root = query.root().accept(new FilterPushdown(List.of(), listener));
        Plan[] shared = new Plan[query.shared().size()];
        for (int i = shared.length - 1; i >= 0; i--) {
            shared[i] = query.shared()
                    .get(i)
                    .accept(new FilterPushdown(common(consumers.getOrDefault(i, List.of(List.of()))), listener));
        }
        return new Query(root, List.of(shared));
    }

    /** For each column on which every consumer has a condition, that one of those holds. */
    private static List<Term> common(List<List<Term>> consumers) {
        List<Term> common = new ArrayList<>();
        for (Symbol column : Conditions.all(consumers.get(0)).symbols()) {
            List<Term> alternatives = consumers.stream()
                    .map(conditions -> Conditions.all(Lists.filter(
                                    conditions, term -> term.symbols().equals(Set.of(column))))
                            .withoutSources())
                    .distinct()
                    .toList();
            // A negation drops little, and is often just what another consumer leaves.
            if (alternatives.stream()
                    .noneMatch(term -> term.equals(Literal.TRUE)
                            || (term instanceof Term.Call call && call.is(LogicFunctions.NOT)))) {
                common.addAll(Conditions.split(T.or(alternatives)));
            }
        }
        return common;
    }
}
