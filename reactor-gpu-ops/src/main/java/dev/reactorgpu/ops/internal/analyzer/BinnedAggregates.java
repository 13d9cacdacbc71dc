package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.AggregateAnalyzer.BoundCall;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.AggregateState;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Spells calls that have the same bins as two aggregates: one by the keys and the bin, and one by the keys alone. The bins of a distinct
 * call are its values. Where a call needs ranks, a window and the groups' totals lie between the two.
 */
final class BinnedAggregates {
    private final PlanBuilder rows;
    private final StateBuilder inBin;
    private final List<Symbol> binKeys;

    /** Whether rows that a call leaves out can be in the bins of those that it keeps. */
    private final boolean filtersDiffer;

    /** Both are by the weight that they sum. */
    private final Map<Term, Symbol> running = new LinkedHashMap<>();

    private final Map<Term, Symbol> totals = new LinkedHashMap<>();

    private BinnedAggregates(PlanBuilder rows, List<BoundCall> calls) {
        this.rows = rows;
        inBin = new StateBuilder(rows);
        Map<Term, Term> conditions = new LinkedHashMap<>();
        calls.forEach(call -> conditions.putIfAbsent(call.condition().withoutSources(), call.condition()));
        filtersDiffer = conditions.size() > 1;
        BoundCall first = calls.get(0);
        Term wanted = conditions.containsKey(Literal.TRUE)
                ? Literal.TRUE
                : first.terms().or(List.copyOf(conditions.values()));
        binKeys = first.call().where(wanted, binOf(first)).stream()
                .map(rows::column)
                .toList();
    }

    static List<Term> binOf(BoundCall bound) {
        AggregateCall call = bound.call();
        TermBuilder t = bound.terms();
        List<Term> values = call.valuesIn(bound.arguments());
        return call.form() instanceof AggregateFunction.Binned form
                ? List.of(t.key(form.bin(t, values.get(0), call.distinct())))
                : Lists.concat(values.stream().map(t::key).toList(), call.sortKeysIn(bound.arguments()));
    }

    /** Gives a row for each group, and fills in the results of the calls. The plain ones keep their state in the bins. */
    static Plan plan(
            PlanBuilder rows, List<Symbol> keys, List<BoundCall> calls, List<BoundCall> plain, Term[] results) {
        BinnedAggregates bins = new BinnedAggregates(rows, calls);
        plain.forEach(call -> results[call.position()] = call.call().declare(bins.inBin, call.arguments()));
        List<StateColumn> carried =
                bins.inBin.columns().stream().map(StateColumn::merging).toList();
        List<Function<AggregateState, Term>> finishes =
                calls.stream().map(bins::declare).toList();
        Plan binned = Plan.of(AggregateNode.of(Lists.concat(keys, bins.binKeys), bins.inBin.columns()), rows.plan());
        PlanBuilder ranked = new PlanBuilder(rows.analyzer, bins.withRanks(binned, keys));
        StateBuilder inGroup = new StateBuilder(ranked);
        for (int i = 0; i < calls.size(); i++) {
            results[calls.get(i).position()] = finishes.get(i).apply(inGroup);
        }
        return Plan.of(AggregateNode.of(keys, Lists.concat(carried, inGroup.columns())), ranked.plan());
    }

    private Function<AggregateState, Term> declare(BoundCall bound) {
        AggregateCall call = bound.call();
        TermBuilder t = bound.terms();
        Term condition = bound.condition();
        if (call.form() instanceof AggregateFunction.Binned form) {
            List<Term> values = call.valuesIn(bound.arguments());
            return form.declare(t, new CallBins(t, call.where(condition, values).get(0), call.distinct()), values);
        }
        Term kept = filtersDiffer && !condition.equals(Literal.TRUE)
                ? t.less(
                        Literal.of(0),
                        inBin.count(call.where(condition, List.of(Literal.TRUE)).get(0)))
                : Literal.TRUE;
        return state -> call.declare(state, List.copyOf(binKeys), kept);
    }

    private Plan withRanks(Plan bins, List<Symbol> keys) {
        Plan ranked = bins;
        if (!running.isEmpty()) {
            Ordering order = new Ordering(binKeys, List.of(SortOrder.ASCENDING));
            ranked = Plan.of(new WindowNode(keys, order, Map.of(), List.of(), sums(running)), bins);
        }
        return totals.isEmpty()
                ? ranked
                : AggregateAnalyzer.join(
                        rows.analyzer,
                        JoinKind.INNER,
                        keys,
                        ranked,
                        Plan.of(AggregateNode.of(keys, sums(totals)), bins));
    }

    private static List<StateColumn> sums(Map<Term, Symbol> columns) {
        return columns.entrySet().stream()
                .map(sum -> StateColumn.of(sum.getValue(), Reducer.SUM, sum.getKey(), Reducer.SUM))
                .toList();
    }

    private final class CallBins implements AggregateFunction.Bins {
        private final TermBuilder t;
        private final Term value;
        private final boolean distinct;

        CallBins(TermBuilder t, Term value, boolean distinct) {
            this.t = t;
            this.value = value;
            this.distinct = distinct;
        }

        @Override
        public AggregateState state() {
            return inBin;
        }

        @Override
        public Term key() {
            return binKeys.get(0);
        }

        @Override
        public Term value() {
            return value;
        }

        @Override
        public Term weight() {
            Term count = inBin.count(value);
            return distinct ? t.choose(t.less(Literal.of(0), count), Literal.of(1), Literal.of(0)) : count;
        }

        @Override
        public Term runningWeight() {
            return sumIn(running);
        }

        @Override
        public Term totalWeight() {
            return sumIn(totals);
        }

        private Term sumIn(Map<Term, Symbol> sums) {
            return sums.computeIfAbsent(
                    weight().withoutSources(), unused -> rows.analyzer.symbols.hidden(ValueType.INT64));
        }
    }
}
