package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/** One SELECT, clause by clause in the order in which they apply. */
final class SelectAnalyzer {
    private final QueryAnalyzer level;
    private final SqlSelect select;
    private final OrderClause order;
    private final SelectList list;
    private ExpressionTranslator expressions;

    SelectAnalyzer(QueryAnalyzer level, SqlSelect select, OrderClause order) {
        level.analysis.count(select);
        this.level = level;
        this.select = select;
        this.order = order;
        QueryRows from = new FromAnalyzer(level).analyze(select.getFrom());
        Scope scope = new Scope(from.columns(), level.outerScope);
        list = new SelectList(select, scope, level.analysis.query.text());
        expressions = new ExpressionTranslator(from.relation(), scope, list.aliased());
        if (select.getWhere() != null) {
            expressions.filter(select.getWhere());
        }
    }

    /** The clauses that see the groups, and of those the ones that also see the windows. */
    private List<SqlNode> afterGroups() {
        return Lists.concat(
                afterWindows(),
                Stream.concat(Stream.ofNullable(select.getHaving()), select.getWindowList().stream())
                        .toList());
    }

    private List<SqlNode> afterWindows() {
        return Stream.of(list.nodes().stream(), Stream.ofNullable(select.getQualify()), order.items().stream())
                .flatMap(nodes -> nodes)
                .toList();
    }

    QueryRows analyze() {
        List<SqlNode> aggregates = AggregateSyntax.findIn(afterGroups());
        if (!aggregates.isEmpty() || select.getGroup() != null || select.getHaving() != null) {
            GroupBy groupBy = new GroupBy(select.getGroup(), list, expressions);
            expressions = new Aggregation(level, expressions, aggregates).apply(groupBy);
        }
        if (select.getHaving() != null) {
            expressions.preferringAliases().filter(select.getHaving());
        }
        new Windows(expressions, select.getWindowList())
                .add(SyntaxTrees.find(afterWindows(), node -> node.getKind() == SqlKind.OVER));
        if (select.getQualify() != null) {
            expressions.preferringAliases().filter(select.getQualify());
        }
        unnest();
        QueryRows rows = new QueryRows(
                expressions.rows,
                list.items.stream()
                        .map(item -> new Scope.Column(item.name(), expressions.term(item)))
                        .toList());
        List<OrderClause.Key> keys = order.keys(rows.columns(), expressions.preferringAliases());
        if (select.isDistinct()) {
            return distinct(rows, keys);
        }
        order.apply(rows.relation(), keys, expressions);
        return rows;
    }

    /**
     * The value of a subquery that is one aggregate of all its rows, or null for any other. A correlated one joins its groups to the outer
     * rows, where a row without a group has the results for no rows. That takes no domain.
     */
    @Nullable
    Term asAggregateOf(Relation outer) {
        List<SqlNode> aggregates = AggregateSyntax.findIn(list.nodes());
        if (aggregates.isEmpty()
                || list.items.size() > 1
                || select.getGroup() != null
                || select.getHaving() != null
                || select.getQualify() != null
                || !SyntaxTrees.find(list.nodes(), node -> node.getKind() == SqlKind.OVER || isUnnest(node))
                        .isEmpty()
                || expressions.rows.bindings().isEmpty()) {
            return null;
        }
        return new Aggregation(level, expressions, aggregates).joinTo(outer).term(list.items.get(0));
    }

    private static boolean isUnnest(SqlNode node) {
        return SyntaxTrees.functionName(node).equals("unnest");
    }

    private void unnest() {
        List<SqlNode> calls = SyntaxTrees.find(list.nodes(), SelectAnalyzer::isUnnest);
        if (calls.size() > 1) {
            throw QueryError.unsupported(calls.get(1), "A second UNNEST among the selected columns");
        }
        calls.forEach(call -> expressions.define(call, expressions.explode((SqlCall) call)));
    }

    private QueryRows distinct(QueryRows all, List<OrderClause.Key> keys) {
        Relation before = all.relation();
        Iterator<Term> local = before.localize(OrderClause.values(keys)).iterator();
        QueryRows rows = Aggregation.distinct(all);
        List<OrderClause.Key> kept = keys.stream()
                .map(key -> key.withValue(rows.relation().regrouped(local.next())))
                .toList();
        for (OrderClause.Key key : kept) {
            if (!key.value().symbols().stream().allMatch(rows.relation()::owns)) {
                throw new QueryError(key.place(), "With DISTINCT, ORDER BY can use only what is selected.");
            }
        }
        order.apply(rows.relation(), kept, expressions);
        return rows;
    }
}
