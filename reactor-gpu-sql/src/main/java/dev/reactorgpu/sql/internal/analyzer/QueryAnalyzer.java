package dev.reactorgpu.sql.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.analyzer.Analyzer;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.ParsedQuery;
import dev.reactorgpu.sql.internal.parser.QueryError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** Analyses a query of any kind at one level of nesting. */
public final class QueryAnalyzer {
    final Analysis analysis;

    /** The names and the rows of the query around this one. */
    final @Nullable Scope outerScope;

    final @Nullable Relation outer;

    QueryAnalyzer(Analysis analysis, @Nullable Scope outerScope, @Nullable Relation outer) {
        this.analysis = analysis;
        this.outerScope = outerScope;
        this.outer = outer;
    }

    /**
     * Checks all names and types, or throws a {@link QueryError}.
     *
     * @param tables gives the plan for each of the query's references
     * @param parameters by their index in the query
     */
    public static Plan analyze(
            Analyzer analyzer, ParsedQuery query, Function<SqlIdentifier, Plan> tables, List<Literal> parameters) {
        return new QueryAnalyzer(new Analysis(analyzer, query, tables, parameters), null, null)
                .query(query.root())
                .plan();
    }

    Relation oneRow() {
        return new Relation(analysis, outer);
    }

    /** The rows of a plan under the labels of its columns. */
    QueryRows rowsOf(Plan plan) {
        return new QueryRows(
                oneRow().replacedBy(plan, List.of()),
                plan.symbols().stream()
                        .map(column -> new Scope.Column(column.label(), column))
                        .toList());
    }

    QueryRows query(SqlNode node) {
        return analysis.nested(node, () -> ordered(node, OrderClause.NONE));
    }

    private QueryRows ordered(SqlNode node, OrderClause order) {
        if (node instanceof SqlOrderBy sorted && order.equals(OrderClause.NONE)) {
            return ordered(sorted.query, new OrderClause(sorted.orderList, sorted.offset, sorted.fetch));
        } else if (node instanceof SqlWith with) {
            define(with);
            return ordered(with.body, order);
        } else if (node instanceof SqlSelect select) {
            return new SelectAnalyzer(this, select, order).analyze();
        }
        QueryRows rows = switch (node.getKind()) {
            case UNION, INTERSECT, EXCEPT -> new SetOperations(this).analyze((SqlCall) node);
            case VALUES -> new ValuesAnalyzer(this).analyze((SqlCall) node);
            case EXPLICIT_TABLE -> table(((SqlCall) node).operand(0));
            case ORDER_BY -> query(node);
            default -> throw QueryError.unsupported(node, node.getKind().name());
        };
        ExpressionTranslator expressions =
                new ExpressionTranslator(rows.relation(), new Scope(rows.columns(), outerScope));
        order.apply(rows.relation(), order.keys(rows.columns(), expressions), expressions);
        return rows;
    }

    private void define(SqlWith with) {
        Set<String> names = new HashSet<>();
        for (SqlNode node : with.withList) {
            SqlWithItem item = (SqlWithItem) node;
            if (!names.add(item.name.getSimple().toLowerCase(Locale.ROOT))) {
                throw new QueryError(item.name, "WITH defines " + Name.of(item.name) + " twice.");
            }
            analysis.definitions.put(item, Optional.ofNullable(outerScope));
        }
    }

    /** An item of WITH is planned once, and so computed once, unless it is correlated. */
    QueryRows table(SqlIdentifier name) {
        SqlWithItem item = analysis.query.references().definition(name);
        Plan plan = item == null ? analysis.tables.apply(name) : analysis.commonTables.get(item);
        if (plan == null) {
            Scope scope = requireNonNull(analysis.definitions.get(item)).orElse(null);
            QueryRows rows = renamed(
                            new QueryAnalyzer(analysis, scope, outer).query(requireNonNull(item).query),
                            null,
                            item.columnList)
                    .computed();
            if (!rows.relation().bindings().isEmpty()) {
                return rows;
            }
            plan = rows.plan();
            analysis.commonTables.put(item, plan);
        }
        return rowsOf(analysis.instance(name, plan));
    }

    /** Gives the rows an alias, and their first columns other names. */
    static QueryRows renamed(QueryRows rows, @Nullable String table, @Nullable List<SqlNode> aliases) {
        List<String> names = new ArrayList<>(rows.names());
        for (int i = 0; aliases != null && i < aliases.size(); i++) {
            if (i == names.size()) {
                throw new QueryError(
                        aliases.get(i), "There are " + aliases.size() + " names for " + names.size() + " columns.");
            }
            names.set(i, Name.of(aliases.get(i)).text());
        }
        return new QueryRows(
                rows.relation(),
                IntStream.range(0, names.size())
                        .mapToObj(i -> new Scope.Column(
                                table, names.get(i), rows.columns().get(i).value(), false))
                        .toList());
    }
}
