package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Reductions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns values into columns, and columns into values. */
public final class PivotAnalyzer {
    private PivotAnalyzer() {}

    /**
     * Aggregates by the keys and the column, and then picks each cell from that result. So the input's rows cost the same for any
     * number of values.
     *
     * @param values for each, its name and a condition on only the column
     * @param anyValue the condition that one of those holds
     */
    public static Plan pivot(
            PlanBuilder input,
            List<UnresolvedExpr.Aliased> groupBy,
            String column,
            List<UnresolvedExpr.Aliased> values,
            UnresolvedExpr anyValue,
            List<AggregateCall> calls) {
        List<Symbol> keys = groupBy.stream().map(key -> input.key(key.value())).toList();
        Symbol pivot = input.key(new UnresolvedExpr.Name(column));
        List<Term> conditions = values.stream()
                .map(value -> input.term(value.value(), name -> pivot))
                .toList();
        List<List<Term>> arguments =
                calls.stream().map(call -> call.arguments(input)).toList();
        AggregateAnalyzer.Grouped cells =
                AggregateAnalyzer.group(input.branch(), Lists.concat(keys, List.of(pivot)), calls, arguments);
        if (!cells.results().stream().allMatch(result -> result.type().isComparable())) {
            return AggregateAnalyzer.analyze(input, groupBy, filtered(values, calls));
        }

        TermBuilder t = new TermBuilder("the pivot on \"" + column + "\"");
        PlanBuilder rows = new PlanBuilder(input.analyzer, cells.plan());
        // The aggregate of a value that nobody asked for must not fail.
        Term wanted = input.term(anyValue, name -> pivot);
        List<Symbol> results = cells.results().stream()
                .map(result -> rows.column(result.canFail() ? onlyIf(t, wanted, result) : result))
                .toList();
        rows.plan();
        List<Symbol> rowKeys = keys.isEmpty() ? List.of(rows.column(Literal.TRUE)) : keys;
        StateBuilder state = new StateBuilder(rows);
        List<Symbol> picked = new ArrayList<>();
        for (Term condition : conditions) {
            results.forEach(
                    result -> picked.add(state.column(Reductions.max(onlyIf(t, condition, result)), Reductions::max)));
        }
        Plan wide = Plan.of(AggregateNode.of(rowKeys, state.columns()), rows.plan());

        PlanBuilder output =
                new PlanBuilder(input.analyzer, keys.isEmpty() ? Plan.of(new SingleRowNode(), wide) : wide);
        List<Symbol> ofNoRows = cells.results().stream()
                .map(result -> output.column(result.replace(own -> Literal.nullOf(own.type()))))
                .toList();
        List<Analyzer.NamedTerm> outputs = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            outputs.add(new Analyzer.NamedTerm(groupBy.get(i).name(), keys.get(i)));
        }
        for (int i = 0; i < picked.size(); i++) {
            int call = i % calls.size();
            Symbol otherwise = ofNoRows.get(call);
            outputs.add(new Analyzer.NamedTerm(
                    name(values.get(i / calls.size()), calls.get(call), calls),
                    t.cast(t.coalesce(picked.get(i), otherwise), otherwise.type())));
        }
        return output.output(outputs);
    }

    private static Term onlyIf(TermBuilder t, Term condition, Term value) {
        return t.choose(condition, value, Literal.nullOf(value.type()));
    }

    /** A list cannot be picked by a reduction, so each cell gets an aggregate of its own. */
    private static List<AggregateCall> filtered(List<UnresolvedExpr.Aliased> values, List<AggregateCall> calls) {
        return values.stream()
                .flatMap(value ->
                        calls.stream().map(call -> call.filtered(value.value()).named(name(value, call, calls))))
                .toList();
    }

    private static String name(UnresolvedExpr.Aliased value, AggregateCall call, List<AggregateCall> calls) {
        return calls.size() == 1 ? value.name() : value.name() + "_" + call.name();
    }

    public static Plan unpivot(
            PlanBuilder input, String nameColumn, String valueColumn, List<String> columns, boolean keepsNulls) {
        List<Symbol> sources = columns.stream().map(input::resolve).toList();
        Set<Symbol> seen = new HashSet<>();
        for (Symbol source : sources) {
            if (!seen.add(source)) {
                throw new GpuException("Column \"" + source + "\" is named twice.");
            }
        }
        TermBuilder t = new TermBuilder("the column \"" + valueColumn + "\"");
        Symbol name = input.analyzer.symbols.named(nameColumn, ValueType.STRING);
        Symbol value = input.analyzer.symbols.named(valueColumn, UnionAnalyzer.commonType(t, sources));
        List<Symbol> all =
                Lists.concat(Lists.filter(input.visible(), column -> !seen.contains(column)), List.of(name, value));
        Plan rows = Plan.of(
                new ExpandNode(sources.stream()
                        .map(source -> new ProjectNode(
                                all, Map.of(name, Literal.of(source.label()), value, t.cast(source, value.type()))))
                        .toList()),
                input.plan());
        return input.analyzer.output(
                rows.filter(keepsNulls ? List.of() : List.of(t.not(t.isNull(value)))),
                all.stream().map(Analyzer.NamedTerm::of).toList());
    }
}
