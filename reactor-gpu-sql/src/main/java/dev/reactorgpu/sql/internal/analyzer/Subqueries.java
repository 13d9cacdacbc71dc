package dev.reactorgpu.sql.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedFrame;
import dev.reactorgpu.ops.internal.analyzer.WindowAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import dev.reactorgpu.sql.internal.function.SqlFunctions;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.jspecify.annotations.Nullable;

/** Turns the subqueries of an expression into joins with its rows. */
final class Subqueries {
    private final ExpressionTranslator expressions;
    private final Relation rows;
    private final Analysis analysis;
    private final QueryAnalyzer level;

    Subqueries(ExpressionTranslator expressions) {
        this.expressions = expressions;
        rows = expressions.rows;
        analysis = rows.analysis;
        level = new QueryAnalyzer(analysis, expressions.scope, rows);
    }

    /** The subquery of an IN, an ANY or an ALL, or null if it has a list. */
    static @Nullable SqlNode subqueryOf(SqlNode node) {
        if (!Set.of(SqlKind.IN, SqlKind.NOT_IN, SqlKind.SOME, SqlKind.ALL).contains(node.getKind())) {
            return null;
        }
        SqlNode candidates = ((SqlCall) node).operand(1);
        SqlNode only = candidates instanceof SqlNodeList list && list.size() == 1 ? list.get(0) : candidates;
        return SyntaxTrees.isQuery(only) ? only : null;
    }

    /** Applies a condition as a semi or an anti join if it can, and says whether it did. */
    boolean filter(SqlNode condition) {
        boolean negated = condition.getKind() == SqlKind.NOT;
        SqlNode test = negated ? ((SqlCall) condition).operand(0) : condition;
        if (test.getKind() == SqlKind.EXISTS) {
            rows.join(negated ? JoinKind.ANTI : JoinKind.SEMI, existing((SqlCall) test), List.of());
            return true;
        } else if (subqueryOf(test) == null) {
            return false;
        }
        Comparison comparison = new Comparison((SqlCall) test);
        if (!comparison.isEquality()) {
            return false;
        } else if (negated == comparison.negated) {
            rows.join(JoinKind.SEMI, comparison.candidates, List.of(comparison.condition(comparison.values)));
        } else {
            rows.filter(comparison.t.not(comparison.isUnknown()));
            rows.join(JoinKind.ANTI, comparison.candidates, List.of(comparison.condition(comparison.values)));
        }
        return true;
    }

    /** The selected values play no part, but they must be valid. */
    private Relation existing(SqlCall exists) {
        QueryRows subquery = level.query(exists.operand(0));
        subquery.relation().requireGrouped(subquery.values());
        return subquery.relation();
    }

    Term exists(SqlCall call) {
        return hasRows(existing(call));
    }

    /** A mark join: a left join with one marked row for each binding. */
    private Term hasRows(Relation subquery) {
        TermBuilder t = new TermBuilder("EXISTS");
        boolean isCorrelated = !subquery.bindings().isEmpty();
        Relation marked =
                isCorrelated ? Aggregation.group(subquery, List.of(), List.of()).rows() : subquery;
        Symbol mark = marked.columns(List.of(Literal.TRUE)).get(0);
        if (!isCorrelated) {
            marked = marked.replacedBy(Plan.of(
                    new SingleRowNode(), Plan.of(new LimitNode(1), marked.plan().select(List.of(mark)))));
        }
        rows.join(isCorrelated ? JoinKind.LEFT : JoinKind.SCALAR, marked.withNewBindingColumns(), List.of());
        return t.not(t.isNull(mark));
    }

    Term scalar(SqlNode query) {
        QueryRows subquery;
        if (query instanceof SqlSelect select) {
            SelectAnalyzer analyzer = new SelectAnalyzer(level, select, OrderClause.NONE);
            Term aggregate = analyzer.asAggregateOf(rows);
            if (aggregate != null) {
                return aggregate;
            }
            subquery = analyzer.analyze();
        } else {
            subquery = level.query(query);
        }
        if (subquery.columns().size() != 1) {
            throw new QueryError(
                    query,
                    "A subquery that is used as a value must have one column, but this one has "
                            + subquery.columns().size() + ".");
        }
        Relation found = subquery.relation();
        Symbol value = found.columns(subquery.values()).get(0);
        if (found.bindings().isEmpty()) {
            Plan column = found.plan().select(List.of(value));
            rows.join(
                    JoinKind.SCALAR,
                    found.replacedBy(isSingleRow(column) ? column : Plan.of(new SingleRowNode(), column)),
                    List.of());
            return value;
        }
        return onlyValue(analysis.terms(query), found, value);
    }

    private static boolean isSingleRow(Plan plan) {
        return plan.node() instanceof SingleRowNode
                || (plan.node() instanceof ProjectNode && isSingleRow(plan.input(0)));
    }

    /** Several rows are an error only for an outer row that needs the value. */
    private Term onlyValue(TermBuilder t, Relation found, Symbol value) {
        Term count;
        Term any;
        if (value.type().isComparable()) {
            List<Term> totals =
                    Aggregation.joinTotals(found, List.of(AggregateCall.COUNT_OF_ROWS, call("min", value)), rows);
            count = totals.get(0);
            any = totals.get(1);
        } else {
            List<Symbol> keys = found.bindingColumns();
            PlanBuilder counted = analysis.analyzer.open(found.plan());
            Term total = WindowAnalyzer.add(
                            counted,
                            Relation.resolved(keys),
                            List.of(),
                            List.of(new WindowCall.Aggregated(AggregateCall.COUNT_OF_ROWS, UnresolvedFrame.WHOLE)))
                    .get(0);
            rows.join(
                    JoinKind.LEFT,
                    found.replacedBy(Plan.of(new DistinctOnNode(keys, Ordering.NONE), counted.plan())),
                    List.of());
            count = total;
            any = value;
        }
        return t.choose(
                t.call(ConditionalFunctions.AT_MOST_ONE_ROW, ValueType.BOOL, count), any, Literal.nullOf(any.type()));
    }

    private static AggregateCall call(String function, Term value) {
        return AggregateCall.of(function, Relation.resolved(List.of(value)), List.of(), function + "(" + value + ")");
    }

    /** Takes whether null would count as false, which spares finding out where the result is null. */
    Term compare(SqlCall call, boolean onlyTruthCounts) {
        Comparison comparison = new Comparison(call);
        TermBuilder t = comparison.t;
        Term result = onlyTruthCounts && !comparison.negated && comparison.isEquality()
                ? comparison.isMatched()
                : comparison.any();
        return comparison.negated ? t.not(result) : result;
    }

    /** Some values compared with any row of a subquery. NOT IN and ALL are the negation of one. */
    private final class Comparison {
        final TermBuilder t;
        final boolean negated;
        final SqlKind kind;
        final List<Term> values;
        final Relation candidates;
        final List<Term> columns;

        Comparison(SqlCall call) {
            t = analysis.terms(call);
            negated = call.getKind() == SqlKind.NOT_IN || call.getKind() == SqlKind.ALL;
            kind = call.getOperator() instanceof SqlQuantifyOperator quantified
                    ? (negated ? quantified.comparisonKind.negateNullSafe() : quantified.comparisonKind)
                    : SqlKind.EQUALS;
            values = expressions.row(call.operand(0));
            QueryRows subquery = level.query(requireNonNull(subqueryOf(call)));
            candidates = subquery.relation();
            candidates.requireGrouped(subquery.values());
            columns = subquery.values().stream().map(candidates::regrouped).toList();
            if (columns.size() != values.size()) {
                throw new QueryError(
                        call,
                        "The subquery has " + columns.size() + " columns, but is compared with " + values.size() + ".");
            } else if (values.size() > 1 && !isEquality()) {
                throw QueryError.unsupported(
                        call, "A row of values with " + call.getOperator().getName());
            }
        }

        boolean isEquality() {
            return kind == SqlKind.EQUALS;
        }

        Term condition(List<? extends Term> left) {
            return t.and(IntStream.range(0, left.size())
                    .mapToObj(i -> SqlFunctions.apply(t, "equal", left.get(i), columns.get(i)))
                    .toList());
        }

        Term isMatched() {
            return hasRows(where(condition(values)));
        }

        private Relation where(Term condition) {
            Relation some = candidates.copy();
            some.filter(condition);
            return some;
        }

        Term any() {
            if (isEquality()) {
                return outcome(isMatched(), isUnknown());
            }
            List<Term> totals = totals(List.of("min", "max"));
            Function<Term, Term> holds =
                    other -> SqlFunctions.apply(t, Operators.comparison(kind), values.get(0), other);
            return outcome(t.or(List.of(holds.apply(totals.get(2)), holds.apply(totals.get(3)))), hasNull(totals));
        }

        private Term outcome(Term matched, Term unknown) {
            return t.choose(matched, Literal.TRUE, t.choose(unknown, Literal.nullOf(ValueType.BOOL), Literal.FALSE));
        }

        /** The count of the candidates and of their values, and then more aggregates of those. */
        private List<Term> totals(List<String> functions) {
            Relation all = candidates.copy();
            Symbol column = all.columns(columns).get(0);
            Stream<AggregateCall> others =
                    Lists.concat(List.of("count"), functions).stream().map(function -> call(function, column));
            return Aggregation.joinTotals(
                    all,
                    Stream.concat(Stream.of(AggregateCall.COUNT_OF_ROWS), others)
                            .toList(),
                    rows);
        }

        private Term hasNull(List<Term> totals) {
            return t.and(
                    t.less(Literal.of(0), totals.get(0)),
                    t.or(List.of(t.isNull(values.get(0)), t.less(totals.get(1), totals.get(0)))));
        }

        /** Whether the comparison with some candidate is null. With several columns, only the rows that have a null are compared with all. */
        Term isUnknown() {
            if (values.size() == 1) {
                return hasNull(totals(List.of()));
            }
            Term incomplete = anyNull(values);
            List<Symbol> few = rows.columns(values.stream()
                    .map(value -> t.choose(incomplete, value, Literal.nullOf(value.type())))
                    .toList());
            return t.or(List.of(
                    hasRows(where(t.and(anyNull(columns), t.isNull(condition(values))))),
                    t.and(incomplete, hasRows(where(t.isNull(condition(few)))))));
        }

        private Term anyNull(List<Term> terms) {
            return t.or(terms.stream().map(t::isNull).toList());
        }
    }
}
