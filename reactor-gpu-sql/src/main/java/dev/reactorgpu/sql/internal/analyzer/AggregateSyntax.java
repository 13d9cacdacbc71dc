package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.sql.internal.function.SqlAggregates;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.jspecify.annotations.Nullable;

/**
 * A call of an aggregate or a window function, with the clauses that can follow it.
 *
 * @param order that of WITHIN GROUP, or the one among its arguments
 */
record AggregateSyntax(
        SqlNode whole,
        SqlCall call,
        List<SqlNode> order,
        @Nullable SqlNode filter) {
    private static final Set<SqlKind> CLAUSES = Set.of(
            SqlKind.FILTER, SqlKind.WITHIN_GROUP, SqlKind.RESPECT_NULLS, SqlKind.IGNORE_NULLS, SqlKind.WITHIN_DISTINCT);

    static AggregateSyntax of(SqlNode whole) {
        List<SqlNode> order = List.of();
        SqlNode filter = null;
        SqlNode next = whole;
        for (; CLAUSES.contains(next.getKind()); next = ((SqlCall) next).operand(0)) {
            SqlCall clause = (SqlCall) next;
            switch (clause.getKind()) {
                case FILTER -> filter = clause.operand(1);
                case WITHIN_GROUP -> order = clause.<SqlNodeList>operand(1);
                case RESPECT_NULLS -> {}
                default ->
                    throw QueryError.unsupported(clause, clause.getOperator().getName());
            }
        }
        if (SyntaxTrees.functionName(next).isEmpty()) {
            throw new QueryError(next, "An aggregate or a window function is needed here.");
        }
        return new AggregateSyntax(whole, (SqlCall) next, order, filter);
    }

    /** With a single argument, {@code list} is the aggregate. */
    static boolean is(SqlNode node) {
        String name = SyntaxTrees.functionName(node);
        return CLAUSES.contains(node.getKind())
                || (SqlAggregates.has(name) && (!name.equals("list") || ((SqlCall) node).operandCount() == 1));
    }

    /** The aggregates of a query's groups. A window's own function is none, but its arguments can have some. */
    static List<SqlNode> findIn(List<SqlNode> expressions) {
        List<SqlNode> found = new ArrayList<>();
        for (SqlNode node : SyntaxTrees.find(expressions, next -> is(next) || next.getKind() == SqlKind.OVER)) {
            if (is(node)) {
                found.add(node);
            } else {
                AggregateSyntax function = of(((SqlCall) node).operand(0));
                found.addAll(findIn(Stream.of(
                                function.call.getOperandList().stream(),
                                function.order.stream(),
                                Stream.ofNullable(function.filter),
                                Stream.<SqlNode>of(((SqlCall) node).<SqlNode>operand(1)))
                        .flatMap(nodes -> nodes)
                        .toList()));
            }
        }
        return found;
    }

    String name() {
        return SyntaxTrees.functionName(call);
    }

    boolean isDistinct() {
        SqlLiteral quantifier = call.getFunctionQuantifier();
        return quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
    }

    /** Calls of registered functions over a relation's own columns, and the result in terms of theirs. */
    record Calls(List<AggregateCall> parts, Function<List<Term>, Term> finish) {}

    Calls resolve(ExpressionTranslator expressions) {
        return QueryError.at(whole, () -> {
            Relation rows = expressions.rows;
            TermBuilder t = rows.analysis.terms(whole);
            List<OrderClause.Key> keys = order.stream()
                    .map(item -> OrderClause.Key.of(item, expressions::term))
                    .toList();
            List<Term> arguments = arguments(expressions, t, keys);
            List<Term> filters = filter == null ? List.of() : List.of(expressions.condition(filter));
            List<Symbol> read = Lists.concat(arguments, filters).stream()
                    .flatMap(term -> rows.regrouped(term).symbols().stream())
                    .toList();
            if (rows.outer != null && !read.isEmpty() && read.stream().noneMatch(rows::owns)) {
                throw QueryError.unsupported(whole, "An aggregate of only the outer query's columns");
            }
            SqlAggregates.Reduction reduction = SqlAggregates.resolve(t, name(), rows.localize(arguments));
            List<AggregateCall> parts = new ArrayList<>();
            for (SqlAggregates.Part part : reduction.parts()) {
                if (keys.isEmpty() && Set.of("first", "last").contains(part.function())) {
                    throw t.error(
                            "rows have no order of their own, so it needs ORDER BY among its arguments. any_value needs none");
                }
                List<UnresolvedExpr.Sorted> sorted = part.takesOrder() ? OrderClause.localize(keys, rows) : List.of();
                parts.add(new AggregateCall(
                        part.function(),
                        Relation.resolved(part.arguments()),
                        sorted,
                        Relation.resolved(rows.localize(filters)),
                        isDistinct(),
                        t.source(),
                        t.source()));
            }
            return new Calls(parts, reduction.finish());
        });
    }

    /** A percentile has its value in WITHIN GROUP. */
    private List<Term> arguments(ExpressionTranslator expressions, TermBuilder t, List<OrderClause.Key> keys) {
        boolean ofRows = name().equals("count")
                && call.operandCount() == 1
                && call.operand(0) instanceof SqlIdentifier star
                && star.isStar()
                && star.names.size() == 1;
        List<Term> written = ofRows
                ? List.of()
                : call.getOperandList().stream().map(expressions::term).toList();
        if (!name().startsWith("percentile")) {
            return written;
        } else if (keys.size() != 1 || keys.get(0).order().descending()) {
            throw t.error("it is supported only WITHIN GROUP of one ascending key");
        }
        return Lists.concat(List.of(keys.get(0).value()), written);
    }
}
