package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.AggregateAnalyzer.BoundCall;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.CollectNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Spells a call that collects values: it drops the rows that do not count, and sorts the rest. */
final class CollectedAggregates {
    private CollectedAggregates() {}

    /** Gives a row for each group that has a value, and fills in the call's result. */
    static Plan plan(PlanBuilder rows, List<Symbol> keys, BoundCall bound, Term[] results) {
        AggregateCall call = bound.call();
        TermBuilder t = bound.terms();
        Term argument = bound.arguments().get(0);
        if (!call.filters().isEmpty()) {
            rows.extend(all -> all.filter(List.of(bound.condition())));
        }
        Symbol value = rows.column(call.distinct() ? t.key(argument) : argument);
        rows.extend(kept -> kept.filter(List.of(t.not(t.isNull(value)))));
        List<Term> sortKeys = call.sortKeysIn(bound.arguments());
        if (!call.distinct()) {
            return collect(rows, keys, bound, value, sortKeys, results);
        }
        Term own = sortable(t, argument).withoutSources();
        if (!sortKeys.stream().allMatch(key -> key.withoutSources().equals(own))) {
            throw t.error("distinct values can be sorted only by themselves");
        }
        Plan distinct = Plan.of(AggregateNode.of(Lists.concat(keys, List.of(value)), List.of()), rows.plan());
        return collect(
                new PlanBuilder(rows.analyzer, distinct),
                keys,
                bound,
                value,
                Collections.nCopies(sortKeys.size(), sortable(t, value)),
                results);
    }

    private static Plan collect(
            PlanBuilder rows, List<Symbol> keys, BoundCall bound, Symbol value, List<Term> sortKeys, Term[] results) {
        TermBuilder t = bound.terms();
        Map<Symbol, SortOrder> order = new LinkedHashMap<>();
        for (int i = 0; i < sortKeys.size(); i++) {
            order.putIfAbsent(
                    rows.column(sortKeys.get(i)), bound.call().directions().get(i));
        }
        if (value.type().isComparable()) {
            order.putIfAbsent(rows.column(sortable(t, value)), SortOrder.ASCENDING);
        }
        keys.forEach(order::remove);
        boolean text = bound.call().form() == AggregateFunction.Collected.TEXT;
        Symbol element = text ? rows.column(t.cast(value, ValueType.STRING)) : value;
        String separator = text ? (String) t.constant(bound.arguments().get(1)) : null;
        Symbol collected = rows.analyzer.symbols.hidden(text ? ValueType.STRING : ValueType.listOf(value.type()));
        results[bound.position()] = collected;
        return Plan.of(
                new CollectNode(keys, Ordering.of(order), element, separator, collected, t.source()), rows.plan());
    }

    private static Term sortable(TermBuilder t, Term value) {
        return t.key(t.comparable(value));
    }
}
