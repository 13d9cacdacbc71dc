package dev.reactorgpu.sql.internal.analyzer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxAdapter;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.jspecify.annotations.Nullable;

/** The tables and joins of one FROM. Each column that it gives belongs to its relation. */
final class FromAnalyzer {
    private final QueryAnalyzer level;
    private final Set<String> aliases = new HashSet<>();

    FromAnalyzer(QueryAnalyzer level) {
        this.level = level;
    }

    QueryRows analyze(@Nullable SqlNode from) {
        if (from == null) {
            return new QueryRows(level.oneRow(), List.of());
        }
        Deque<SqlJoin> joins = new ArrayDeque<>();
        SqlNode first = from;
        while (first instanceof SqlJoin join) {
            joins.push(join);
            first = join.getLeft();
        }
        QueryRows rows = isUnnest(first) ? unnest(analyze(null), first) : table(first, level);
        for (SqlJoin join : joins) {
            QueryRows left = rows;
            rows = level.analysis.nested(join, () -> join(left, join));
        }
        return rows;
    }

    private static SqlNode withoutAlias(SqlNode item) {
        return item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item;
    }

    private static SqlNode source(SqlNode item) {
        SqlNode bare = withoutAlias(item);
        return bare.getKind() == SqlKind.LATERAL ? ((SqlCall) bare).operand(0) : bare;
    }

    private static boolean isUnnest(SqlNode item) {
        return source(item).getKind() == SqlKind.UNNEST;
    }

    private QueryRows table(SqlNode item, QueryAnalyzer within) {
        SqlNode source = source(item);
        if (source instanceof SqlJoin) {
            return analyze(source);
        } else if (source instanceof SqlIdentifier name) {
            return aliased(
                    item,
                    within.table(name),
                    SyntaxAdapter.path(name).isPresent() ? null : name.names.get(name.names.size() - 1));
        } else if (SyntaxTrees.isQuery(source)) {
            return aliased(item, within.query(source).computed(), null);
        }
        throw QueryError.unsupported(
                source,
                source.getKind() == SqlKind.COLLECTION_TABLE
                        ? "A table function"
                        : source.getKind().name());
    }

    private QueryRows aliased(SqlNode item, QueryRows rows, @Nullable String ownName) {
        List<SqlNode> names = item.getKind() == SqlKind.AS ? ((SqlCall) item).getOperandList() : List.of();
        String alias = names.isEmpty() ? ownName : Name.of(names.get(1)).text();
        if (alias != null && !aliases.add(alias.toLowerCase(Locale.ROOT))) {
            throw new QueryError(item, "FROM has two tables named \"" + alias + "\". Give one of them an alias.");
        }
        return QueryAnalyzer.renamed(rows, alias, names.isEmpty() ? null : names.subList(2, names.size()));
    }

    private ExpressionTranslator expressions(Relation rows, List<Scope.Column> columns) {
        return new ExpressionTranslator(rows, new Scope(columns, level.outerScope));
    }

    /** Extends the rows by the elements, and gives only their column. Without a name of its own, that has the table's. */
    private QueryRows unnest(QueryRows left, SqlNode item) {
        SqlCall call = (SqlCall) source(item);
        if (((SqlUnnestOperator) call.getOperator()).withOrdinality || call.operandCount() > 1) {
            throw QueryError.unsupported(call, call.operandCount() > 1 ? "UNNEST of several lists" : "WITH ORDINALITY");
        }
        Symbol element = expressions(left.relation(), left.columns()).explode(call);
        String name = item.getKind() == SqlKind.AS
                ? Name.of(((SqlCall) item).operand(1)).text()
                : "unnest";
        return aliased(item, new QueryRows(left.relation(), List.of(new Scope.Column(name, element))), null);
    }

    private QueryRows join(QueryRows left, SqlJoin join) {
        JoinKind kind = kind(join);
        boolean isLateral =
                isUnnest(join.getRight()) || withoutAlias(join.getRight()).getKind() == SqlKind.LATERAL;
        boolean hasSubquery = join.getCondition() != null && SyntaxTrees.hasSubquery(join.getCondition());
        if (kind == JoinKind.INNER) {
            return inner(left, join);
        } else if (kind.keepsUnmatched(1) && isLateral) {
            throw QueryError.unsupported(join.getRight(), "LATERAL or UNNEST in a " + kind + " JOIN");
        } else if (kind == JoinKind.FULL && hasSubquery) {
            throw QueryError.unsupported(join.getCondition(), "A subquery in the condition of a FULL JOIN");
        } else if (kind != JoinKind.RIGHT && (hasSubquery || isUnnest(join.getRight()))) {
            return byRowNumbers(left, kind, copy -> inner(copy, join));
        }
        QueryRows right = right(left, join);
        if (hasSubquery) {
            return byRowNumbers(right, JoinKind.LEFT, copy -> {
                copy.relation().innerJoin(left.relation());
                return matched(copy.relation(), left.columns(), right.columns(), join);
            });
        }
        Pairing pairing = pairing(left.relation(), left.columns(), right.columns(), join);
        Relation rows = kind == JoinKind.RIGHT ? right.relation() : left.relation();
        if (kind == JoinKind.FULL) {
            rows = rows.fullJoin(right.relation(), pairing.condition);
        } else {
            rows.join(
                    kind == JoinKind.RIGHT ? JoinKind.LEFT : kind,
                    kind == JoinKind.RIGHT ? left.relation() : right.relation(),
                    List.of(pairing.condition));
        }
        return new QueryRows(rows, kind.pairs() ? pairing.columns : left.columns());
    }

    private static JoinKind kind(SqlJoin join) {
        JoinType type = join.getJoinType();
        boolean isCross = type == JoinType.COMMA || type == JoinType.CROSS;
        if (isCross == (join.isNatural() || join.getCondition() != null)) {
            throw new QueryError(
                    join.getRight(), isCross ? "A cross join takes no condition." : "This join needs ON or USING.");
        }
        return switch (type) {
            case COMMA, CROSS, INNER -> JoinKind.INNER;
            case LEFT -> JoinKind.LEFT;
            case RIGHT -> JoinKind.RIGHT;
            case FULL -> JoinKind.FULL;
            case LEFT_SEMI_JOIN -> JoinKind.SEMI;
            case LEFT_ANTI_JOIN -> JoinKind.ANTI;
            default -> throw QueryError.unsupported(join, type + " JOIN");
        };
    }

    private QueryRows right(QueryRows left, SqlJoin join) {
        boolean isLateral = withoutAlias(join.getRight()).getKind() == SqlKind.LATERAL;
        return table(
                join.getRight(),
                isLateral
                        ? new QueryAnalyzer(
                                level.analysis, new Scope(left.columns(), level.outerScope), left.relation())
                        : level);
    }

    private QueryRows inner(QueryRows left, SqlJoin join) {
        QueryRows right = isUnnest(join.getRight()) ? unnest(left, join.getRight()) : right(left, join);
        if (!isUnnest(join.getRight())) {
            left.relation().innerJoin(right.relation());
        }
        return matched(left.relation(), left.columns(), right.columns(), join);
    }

    private QueryRows matched(Relation pairs, List<Scope.Column> left, List<Scope.Column> right, SqlJoin join) {
        if (join.getConditionType() == JoinConditionType.ON) {
            expressions(pairs, Lists.concat(left, right)).filter(requireNonNull(join.getCondition()));
            return new QueryRows(pairs, Lists.concat(left, right));
        }
        Pairing pairing = pairing(pairs, left, right, join);
        pairs.filter(pairing.condition);
        return new QueryRows(pairs, pairing.columns);
    }

    /** Where finding the matches takes more than a join can do, they are found as for an inner join, and then joined to their rows. */
    private QueryRows byRowNumbers(QueryRows kept, JoinKind kind, UnaryOperator<QueryRows> innerJoin) {
        Relation rows = kept.relation();
        Symbol number = rows.rowNumber(List.of(), List.of());
        QueryRows pairs = innerJoin.apply(new QueryRows(rows.copy(), kept.columns()));
        Relation found = pairs.relation();
        List<Symbol> added = Lists.filter(
                Lists.distinct(pairs.values().stream()
                        .flatMap(value -> value.symbols().stream())
                        .toList()),
                column -> !rows.owns(column));
        List<Relation.Binding> bindings = found.bindings();
        List<Term> keys =
                Lists.concat(bindings.stream().map(Relation.Binding::value).toList(), List.of(number));
        List<Symbol> copies =
                keys.stream().map(key -> level.analysis.hidden(key.type())).toList();
        Plan matches = found.plan()
                .project(ProjectNode.of(
                        Lists.concat(copies, added),
                        column -> copies.contains(column) ? keys.get(copies.indexOf(column)) : column));
        rows.join(
                kind,
                found.replacedBy(
                        matches,
                        IntStream.range(0, bindings.size())
                                .mapToObj(i -> bindings.get(i).withValue(copies.get(i)))
                                .toList()),
                List.of(new Equality(number, copies.get(bindings.size()), false).condition()));
        return kind.pairs() ? new QueryRows(rows, pairs.columns()) : kept;
    }

    /** A join's condition, and the columns of its pairs. */
    private record Pairing(Term condition, List<Scope.Column> columns) {}

    /** A column of USING comes once, in the place of the left one. */
    private Pairing pairing(Relation rows, List<Scope.Column> left, List<Scope.Column> right, SqlJoin join) {
        SqlNode condition = join.getCondition();
        if (condition != null && join.getConditionType() == JoinConditionType.ON) {
            return new Pairing(
                    expressions(rows, Lists.concat(left, right)).condition(condition), Lists.concat(left, right));
        }
        List<Scope.Column> first = new Scope(left, null).visible();
        List<Scope.Column> second = new Scope(right, null).visible();
        List<Name> names = condition != null
                ? ((SqlNodeList) condition).stream().map(Name::of).toList()
                : first.stream()
                        .map(column -> new Name(column.name(), false))
                        .filter(name -> join.isNatural()
                                && !name.among(second, Scope.Column::name).isEmpty())
                        .toList();
        List<Scope.Column> columns = new ArrayList<>(Lists.concat(left, right));
        List<Term> keys = new ArrayList<>();
        for (Name name : Lists.distinct(names)) {
            TermBuilder t = new TermBuilder("USING (" + name.text() + ")");
            Scope.Column a = shared(requireNonNullElse(condition, join), name, first);
            Scope.Column b = shared(requireNonNullElse(condition, join), name, second);
            keys.add(t.equal(a.value(), b.value()));
            Term either = join.getJoinType() == JoinType.FULL
                    ? t.coalesce(a.value(), b.value())
                    : (join.getJoinType() == JoinType.RIGHT ? b : a).value();
            int position = columns.indexOf(a);

            columns.replaceAll(column -> column.equals(a) || column.equals(b)
                    ? new Scope.Column(column.table(), column.name(), column.value(), true)
                    : column);
            columns.add(position, new Scope.Column(a.name(), either));
        }
        return new Pairing(Conditions.all(keys), columns);
    }

    private static Scope.Column shared(SqlNode place, Name name, List<Scope.Column> side) {
        Scope.Column column = Scope.only(place, name, side);
        if (column == null) {
            throw new QueryError(
                    place, "USING needs its columns on both sides. " + name.unknown("column", Scope.names(side)));
        }
        return column;
    }
}
