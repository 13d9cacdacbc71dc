package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns aggregate calls into a node that keeps their state, and a projection that finishes them. */
public final class AggregateAnalyzer {
    private AggregateAnalyzer() {}

    public static Plan analyze(PlanBuilder input, List<UnresolvedExpr.Aliased> keys, List<AggregateCall> calls) {
        List<Analyzer.NamedTerm> outputs = new ArrayList<>();
        List<Symbol> columns = new ArrayList<>();
        for (UnresolvedExpr.Aliased key : keys) {
            Symbol column = input.key(key.value());
            columns.add(column);
            outputs.add(new Analyzer.NamedTerm(key.name(), column));
        }
        Grouped grouped = group(input, columns, calls);
        for (int i = 0; i < calls.size(); i++) {
            outputs.add(new Analyzer.NamedTerm(calls.get(i).name(), grouped.results.get(i)));
        }
        return input.analyzer.output(
                keys.isEmpty() ? Plan.of(new SingleRowNode(), grouped.plan) : grouped.plan, outputs);
    }

    /** A row for each group, and each call's result in terms of its columns. */
    public record Grouped(Plan plan, List<Term> results) {}

    /** Without keys there is no row for no rows. The results then hold for a row whose columns are all null. */
    public static Grouped group(PlanBuilder input, List<Symbol> keys, List<AggregateCall> calls) {
        return group(
                input,
                keys,
                calls,
                calls.stream().map(call -> call.arguments(input)).toList());
    }

    /** Calls that need different rows are computed apart, and their groups are joined. */
    static Grouped group(
            PlanBuilder input, List<Symbol> groupBy, List<AggregateCall> calls, List<List<Term>> arguments) {
        List<Symbol> keys = groupBy.isEmpty() ? List.of(input.column(Literal.TRUE)) : Lists.distinct(groupBy);
        List<BoundCall> plain = new ArrayList<>();
        List<BoundCall> collected = new ArrayList<>();
        Map<List<Term>, List<BoundCall>> byBins = new LinkedHashMap<>();
        for (int i = 0; i < calls.size(); i++) {
            BoundCall call = new BoundCall(i, calls.get(i), arguments.get(i));
            if (call.call.hasState()) {
                plain.add(call);
            } else if (call.call.form() instanceof AggregateFunction.Collected) {
                collected.add(call);
            } else {
                List<Term> bin = BinnedAggregates.binOf(call).stream()
                        .map(Term::withoutSources)
                        .toList();
                byBins.computeIfAbsent(bin, unused -> new ArrayList<>()).add(call);
            }
        }
        Term[] results = new Term[calls.size()];
        List<Plan> collections = collected.stream()
                .map(call -> CollectedAggregates.plan(input.branch(), keys, call, results))
                .toList();
        Plan groups = reduce(
                collected.isEmpty() ? input : input.branch(), keys, plain, List.copyOf(byBins.values()), results);
        for (Plan collection : collections) {
            groups = join(input.analyzer, JoinKind.LEFT, keys, groups, collection);
        }
        return new Grouped(groups, List.of(results));
    }

    /** Gives a row for every group, and fills in the results of the calls. */
    private static Plan reduce(
            PlanBuilder input, List<Symbol> keys, List<BoundCall> plain, List<List<BoundCall>> binned, Term[] results) {
        if (binned.isEmpty()) {
            StateBuilder state = new StateBuilder(input);
            plain.forEach(call -> results[call.position] = call.call.declare(state, call.arguments));
            return Plan.of(AggregateNode.of(keys, state.columns()), input.plan());
        }
        // If the bins keep the plain state too, the rows pass only once. Distinct values tend to be too many for that.
        if (binned.size() == 1 && (plain.isEmpty() || binned.get(0).stream().noneMatch(call -> call.call.distinct()))) {
            return BinnedAggregates.plan(input, keys, binned.get(0), plain, results);
        }
        List<Plan> parts = new ArrayList<>();
        if (!plain.isEmpty()) {
            parts.add(reduce(input.branch(), keys, plain, List.of(), results));
        }
        binned.forEach(part -> parts.add(BinnedAggregates.plan(input.branch(), keys, part, List.of(), results)));
        return joinAll(input.analyzer, keys, parts);
    }

    /** A call with its place among the results, and what {@link AggregateCall#arguments(PlanBuilder)} gave. */
    record BoundCall(int position, AggregateCall call, List<Term> arguments) {
        TermBuilder terms() {
            return new TermBuilder(call.text());
        }

        Term condition() {
            return call.conditionIn(arguments);
        }
    }

    /** A balanced tree, so that many calls make no deep plan. */
    private static Plan joinAll(Analyzer analyzer, List<Symbol> keys, List<Plan> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0)
                : join(
                        analyzer,
                        JoinKind.INNER,
                        keys,
                        joinAll(analyzer, keys, parts.subList(0, half)),
                        joinAll(analyzer, keys, parts.subList(half, parts.size())));
    }

    /** Adds the other columns of a row for each group to the rows of that group. Both plans have the keys, and no other column in common. */
    static Plan join(Analyzer analyzer, JoinKind kind, List<Symbol> keys, Plan rows, Plan groups) {
        Map<Symbol, Term> renamed = new LinkedHashMap<>();
        keys.forEach(key -> renamed.put(analyzer.symbols.hidden(key.type()), key));
        List<Symbol> otherKeys = List.copyOf(renamed.keySet());
        List<Symbol> added =
                Lists.filter(groups.symbols(), column -> !rows.output().contains(column));
        return Plan.of(
                new JoinNode(kind, keys, otherKeys, true, Literal.TRUE, Lists.concat(rows.symbols(), added)),
                rows,
                groups.project(new ProjectNode(Lists.concat(otherKeys, added), renamed)));
    }
}
