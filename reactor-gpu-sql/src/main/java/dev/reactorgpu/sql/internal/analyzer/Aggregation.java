package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.AggregateAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.GroupingSetsAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import dev.reactorgpu.sql.internal.function.SqlAggregates;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** The aggregates of one SELECT. In a correlated subquery the bindings are further keys. */
final class Aggregation {
    private final QueryAnalyzer level;
    private final ExpressionTranslator input;
    private final List<SqlNode> groupings;
    private final List<SqlNode> aggregates;
    private final List<AggregateSyntax.Calls> resolved;
    private final List<AggregateCall> calls;

    /** A row for each group, and in terms of it the keys and the results. */
    record Groups(Relation rows, List<? extends Term> keys, List<Term> results) {}

    Aggregation(QueryAnalyzer level, ExpressionTranslator input, List<SqlNode> nodes) {
        this.level = level;
        this.input = input;
        groupings = Lists.filter(nodes, Aggregation::isGrouping);
        aggregates = Lists.filter(nodes, node -> !isGrouping(node));
        resolved = aggregates.stream()
                .map(node -> AggregateSyntax.of(node).resolve(input))
                .toList();
        calls = resolved.stream().flatMap(call -> call.parts().stream()).toList();
    }

    private static boolean isGrouping(SqlNode node) {
        return SqlAggregates.isGrouping(SyntaxTrees.functionName(node));
    }

    /** Gives the translator for the clauses that see the groups. */
    ExpressionTranslator apply(GroupBy groupBy) {
        List<List<Integer>> bits = groupings.stream()
                .map(call -> groupedKeys((SqlCall) call, groupBy))
                .toList();
        List<Symbol> keys = keys(input.rows, groupBy.keys);
        Groups groups = groupBy.sets.size() == 1
                ? ofSet(input.rows, keys, groupBy.sets.get(0), bits)
                : input.rows.bindings().isEmpty()
                        ? expanded(keys, groupBy.sets, bits)
                        : united(keys, groupBy.sets, bits);
        ExpressionTranslator output = finish(groups.rows.groupedBy(zip(groupBy.keys, groups.keys)), groups.results);
        groupBy.selected.forEach((node, position) -> output.define(node, groups.keys.get(position)));
        return output;
    }

    /** Without keys. Gives the translator for the outer rows, which then have their group's results. */
    ExpressionTranslator joinTo(Relation outer) {
        if (!groupings.isEmpty()) {
            throw new QueryError(groupings.get(0), "GROUPING needs GROUP BY.");
        }
        return finish(outer, joinTotals(input.rows, calls, outer));
    }

    private ExpressionTranslator finish(Relation rows, List<Term> results) {
        ExpressionTranslator output = input.over(rows);
        int next = 0;
        for (int i = 0; i < aggregates.size(); i++) {
            AggregateSyntax.Calls call = resolved.get(i);
            output.define(
                    aggregates.get(i),
                    call.finish()
                            .apply(results.subList(next, next + call.parts().size())));
            next += call.parts().size();
        }
        for (SqlNode grouping : groupings) {
            output.define(grouping, results.get(next++));
        }
        return output;
    }

    private List<Integer> groupedKeys(SqlCall grouping, GroupBy groupBy) {
        List<Integer> positions = grouping.getOperandList().stream()
                .map(key -> groupBy.indexOf(input.term(key)))
                .toList();
        if (positions.contains(-1) || positions.isEmpty() || positions.size() >= Long.SIZE) {
            throw new QueryError(
                    grouping, "GROUPING takes from 1 to " + (Long.SIZE - 1) + " of the expressions in GROUP BY.");
        }
        return positions;
    }

    private static List<Symbol> keys(Relation rows, List<Term> values) {
        return rows.columns(values.stream()
                .map(value -> new TermBuilder(new UnresolvedExpr.Resolved(value).toString()).key(value))
                .toList());
    }

    private static Map<Term, Term> zip(List<Term> keys, List<? extends Term> values) {
        Map<Term, Term> pairs = new HashMap<>();
        IntStream.range(0, keys.size()).forEach(i -> pairs.put(keys.get(i), values.get(i)));
        return pairs;
    }

    private Groups ofSet(Relation rows, List<Symbol> keys, Set<Integer> set, List<List<Integer>> bits) {
        Groups groups;
        if (set.isEmpty()) {
            Relation one = level.oneRow();
            groups = rows.bindings().isEmpty()
                    ? totals(rows, calls)
                    : new Groups(one, List.of(), joinTotals(rows, calls, one));
        } else {
            groups = group(rows, set.stream().map(keys::get).toList(), calls);
        }
        List<Term> numbers = bits.stream()
                .<Term>map(positions -> Literal.of(positions.stream()
                        .mapToLong(key -> set.contains(key) ? 0 : 1)
                        .reduce(0, (high, low) -> 2 * high + low)))
                .toList();
        return new Groups(
                groups.rows,
                IntStream.range(0, keys.size())
                        .<Term>mapToObj(i -> set.contains(i)
                                ? keys.get(i)
                                : Literal.nullOf(keys.get(i).type()))
                        .toList(),
                Lists.concat(groups.results, numbers));
    }

    /** One aggregate for all sets. */
    private Groups expanded(List<Symbol> keys, List<Set<Integer>> sets, List<List<Integer>> bits) {
        List<String> names = QueryRows.distinct(Lists.concat(
                keys.stream().map(Symbol::label).toList(), Collections.nCopies(calls.size() + bits.size(), "result")));
        List<AggregateCall> all = new ArrayList<>(calls);
        bits.forEach(positions -> all.add(AggregateCall.of(
                "grouping",
                positions.stream()
                        .<UnresolvedExpr>map(key -> new UnresolvedExpr.Name(names.get(key)))
                        .toList(),
                List.of(),
                "GROUPING")));
        Plan plan = GroupingSetsAnalyzer.analyze(
                level.analysis.analyzer.open(input.rows.plan()),
                IntStream.range(0, keys.size())
                        .mapToObj(
                                i -> new UnresolvedExpr.Aliased(names.get(i), new UnresolvedExpr.Resolved(keys.get(i))))
                        .toList(),
                sets.stream()
                        .map(set -> set.stream().map(names::get).collect(Collectors.toSet()))
                        .toList(),
                IntStream.range(0, all.size())
                        .mapToObj(i -> all.get(i).named(names.get(keys.size() + i)))
                        .toList());
        return split(input.rows.replacedBy(plan), List.copyOf(plan.symbols()), keys.size());
    }

    /** An aggregate for each set, because an empty one needs a row for each outer value. */
    private Groups united(List<Symbol> keys, List<Set<Integer>> sets, List<List<Integer>> bits) {
        List<QueryRows> parts = sets.stream()
                .map(set -> ofSet(input.rows.copy(), keys, set, bits))
                .map(groups -> new QueryRows(
                        groups.rows,
                        Lists.<Term>concat(groups.keys, groups.results).stream()
                                .map(value -> new Scope.Column("result", value))
                                .toList()))
                .toList();
        QueryRows all = new SetOperations(level)
                .unionAll(parts, Collections.nCopies(parts.size(), level.analysis.query.root()));
        return split(all.relation(), all.values(), keys.size());
    }

    private static Groups split(Relation rows, List<Term> values, int keys) {
        return new Groups(rows, values.subList(0, keys), values.subList(keys, values.size()));
    }

    /** There is no row where the input has none, even without keys. */
    static Groups group(Relation rows, List<Symbol> keys, List<AggregateCall> calls) {
        List<Symbol> all = Lists.concat(keys, rows.bindingColumns());
        AggregateAnalyzer.Grouped grouped =
                AggregateAnalyzer.group(rows.analysis.analyzer.open(rows.plan()), all, calls);
        return new Groups(rows.replacedBy(grouped.plan()), keys, grouped.results());
    }

    /** Exactly one row, for rows that are not correlated. */
    private static Groups totals(Relation rows, List<AggregateCall> calls) {
        Groups groups = group(rows, List.of(), calls);
        groups.rows.extend(plan -> Plan.of(new SingleRowNode(), plan));
        return groups;
    }

    /** Gives each target row the aggregates of all the rows that belong to it. */
    static List<Term> joinTotals(Relation rows, List<AggregateCall> calls, Relation target) {
        boolean isCorrelated = !rows.bindings().isEmpty();
        Groups groups = isCorrelated ? group(rows, List.of(), calls) : totals(rows, calls);
        target.join(isCorrelated ? JoinKind.LEFT : JoinKind.SCALAR, groups.rows.withNewBindingColumns(), List.of());
        return groups.results;
    }

    /** Terms over the old relation's own columns stay valid as far as they are selected. */
    static QueryRows distinct(QueryRows rows) {
        List<Term> values = rows.relation().localize(rows.values());
        List<Symbol> keys = keys(rows.relation(), values);
        return rows.with(group(rows.relation(), keys, List.of()).rows.groupedBy(zip(values, keys)), keys);
    }
}
