package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns an intersection into a semi join and a difference into an anti join, on all columns and with nulls that match. */
public final class SetAnalyzer {
    private SetAnalyzer() {}

    /** With {@code all}, the n-th copy of a row matches if the second side has at least n. Without it, each row counts once. */
    public static Plan analyze(PlanBuilder first, PlanBuilder second, JoinKind kind, boolean all) {
        Analyzer analyzer = first.analyzer;
        List<Plan> sides = UnionAnalyzer.aligned(List.of(first, second));
        PlanBuilder left = new PlanBuilder(analyzer, sides.get(0));
        List<Symbol> leftKeys = left.keys(left.names());

        PlanBuilder other = new PlanBuilder(analyzer, sides.get(1));
        Map<Symbol, Term> copies = new LinkedHashMap<>();
        other.keys(other.names()).forEach(key -> copies.put(analyzer.symbols.hidden(key.type()), key));
        List<Symbol> rightKeys = List.copyOf(copies.keySet());
        PlanBuilder right = new PlanBuilder(analyzer, other.plan().project(new ProjectNode(rightKeys, copies)));

        List<StateColumn> counts = List.of();
        Term condition = Literal.TRUE;
        if (all) {
            Symbol count = analyzer.symbols.hidden(ValueType.INT64);
            counts = List.of(StateColumn.of(count, Reducer.COUNT, right.column(Literal.TRUE), Reducer.SUM));
            condition = new TermBuilder("the copies of a row").lessOrEqual(left.rowNumber(leftKeys), count);
        }
        Plan join = Plan.of(
                new JoinNode(kind, leftKeys, rightKeys, true, condition, leftKeys),
                all ? left.plan() : Plan.of(AggregateNode.of(leftKeys, List.of()), left.plan()),
                Plan.of(AggregateNode.of(rightKeys, counts), right.plan()));
        List<String> names = left.names();
        return analyzer.output(
                join,
                IntStream.range(0, names.size())
                        .mapToObj(i -> new Analyzer.NamedTerm(names.get(i), leftKeys.get(i)))
                        .toList());
    }
}
