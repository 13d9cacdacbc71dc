package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.OperationCount;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.ExplodeNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.sql.internal.function.SqlFunctions;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Turns the expressions of one clause into terms, and resolves their names. A subquery extends the rows. */
final class ExpressionTranslator {
    final Relation rows;
    final Scope scope;
    private final Analysis analysis;
    private final List<SelectList.Item> aliases;
    private final boolean prefersAliases;

    /** What earlier steps have computed, such as aggregates, and the selected items that were translated already. */
    private final IdentityHashMap<SqlNode, Term> known;

    private final Set<SqlNode> inProgress = Collections.newSetFromMap(new IdentityHashMap<>());

    ExpressionTranslator(Relation rows, Scope scope) {
        this(rows, scope, List.of());
    }

    ExpressionTranslator(Relation rows, Scope scope, List<SelectList.Item> aliases) {
        this(rows, scope, aliases, false, new IdentityHashMap<>());
    }

    private ExpressionTranslator(
            Relation rows,
            Scope scope,
            List<SelectList.Item> aliases,
            boolean prefersAliases,
            IdentityHashMap<SqlNode, Term> known) {
        this.rows = rows;
        this.scope = scope;
        this.aliases = aliases;
        this.prefersAliases = prefersAliases;
        this.known = known;
        analysis = rows.analysis;
    }

    /** The same names for the rows after an aggregate. */
    ExpressionTranslator over(Relation groups) {
        return new ExpressionTranslator(groups, scope, aliases);
    }

    /** For the clauses after the selected items, in which an alias hides a column that the rows no longer have. */
    ExpressionTranslator preferringAliases() {
        return new ExpressionTranslator(rows, scope, aliases, true, known);
    }

    void define(SqlNode node, Term value) {
        known.put(node, value);
    }

    /** Keeps the rows that meet a condition. Its parts without subqueries come first, since they have the keys of the joins. */
    void filter(SqlNode condition) {
        List<SqlNode> parts = SyntaxTrees.flatten(condition, SqlKind.AND);
        List<SqlNode> later = new ArrayList<>();
        for (SqlNode part : parts) {
            if (SyntaxTrees.hasSubquery(part)) {
                later.add(part);
            } else {
                rows.filter(condition(part));
            }
        }
        for (SqlNode part : later) {
            if (!analysis.nested(part, () -> new Subqueries(this).filter(part))) {
                rows.filter(condition(part));
            }
        }
    }

    /** For a place where null counts as false. */
    Term condition(SqlNode node) {
        return analysis.nested(node, () -> {
            TermBuilder t = analysis.terms(node);
            if (known.containsKey(node)) {
                return t.condition(term(node));
            } else if (node.getKind() == SqlKind.AND || node.getKind() == SqlKind.OR) {
                return SqlFunctions.apply(
                        t,
                        node.getKind().name(),
                        SyntaxTrees.flatten(node, node.getKind()).stream()
                                .map(this::condition)
                                .toList());
            }
            return Subqueries.subqueryOf(node) != null
                    ? new Subqueries(this).compare((SqlCall) node, true)
                    : t.condition(term(node));
        });
    }

    Term term(SelectList.Item item) {
        if (item.column() != null) {
            analysis.mention(item.column(), item.node());
            return item.column();
        } else if (prefersAliases) {
            return new ExpressionTranslator(rows, scope, aliases, false, known).term(item);
        }
        inProgress.add(item.node());
        Term value = term(item.node());
        inProgress.remove(item.node());
        define(item.node(), value);
        return value;
    }

    Term term(SqlNode node) {
        Term computed = known.get(node);
        return computed != null
                ? computed
                : analysis.nested(node, () -> {
                    Term term = translate(node);
                    if (analysis.operations.of(term) > OperationCount.MOST) {
                        throw new QueryError(
                                node,
                                "An expression can take " + OperationCount.MOST
                                        + " operations, where a part counts each time that it is used.");
                    }
                    return term;
                });
    }

    /** The values in parentheses, or the one value without them. */
    List<Term> row(SqlNode node) {
        return (node.getKind() == SqlKind.ROW ? SyntaxTrees.children(node) : List.of(node))
                .stream().map(this::term).toList();
    }

    /** A constant whole number from 0 on. */
    long count(SqlNode node, String what) {
        Term value = Placeholder.fixed(List.of(term(node))).get(0);
        if (!(value instanceof Literal literal
                && value.type().is(Kind.INTEGER)
                && literal.value() instanceof Long count
                && count >= 0)) {
            throw new QueryError(
                    node, what + " must be a constant whole number that is not negative, but is " + value + ".");
        }
        return count;
    }

    /** Gives each row once for each element of the call's list, and returns the elements. */
    Symbol explode(SqlCall unnest) {
        List<Term> lists =
                rows.localize(unnest.getOperandList().stream().map(this::term).toList());
        if (lists.size() != 1 || !lists.get(0).type().is(Kind.LIST)) {
            throw new QueryError(
                    unnest,
                    "UNNEST takes one list or map, and not "
                            + lists.stream().map(Term::type).toList() + ".");
        }
        Symbol list = analysis.hidden(lists.get(0).type());
        Symbol element = analysis.named("unnest", list.type().element());
        rows.extend(plan -> Plan.of(new ExplodeNode(list, element), plan.with(Map.of(list, lists.get(0)))));
        return element;
    }

    private Term translate(SqlNode node) {
        if (node instanceof SqlIdentifier name) {
            return resolve(name);
        } else if (node instanceof SqlDynamicParam parameter) {
            return analysis.parameters.get(parameter.getIndex());
        } else if (SyntaxTrees.isQuery(node)) {
            return new Subqueries(this).scalar(node);
        } else if (node.getKind() == SqlKind.EXISTS) {
            return new Subqueries(this).exists((SqlCall) node);
        } else if (Subqueries.subqueryOf(node) != null) {
            return new Subqueries(this).compare((SqlCall) node, false);
        } else if (AggregateSyntax.is(node)) {
            throw new QueryError(
                    node, "An aggregate cannot be in WHERE, ON or GROUP BY, nor inside another aggregate.");
        } else if (node.getKind() == SqlKind.OVER) {
            throw new QueryError(
                    node,
                    "A window function can be only in SELECT, QUALIFY and ORDER BY, and not inside another or an aggregate.");
        } else if (Windows.NAMES.contains(SyntaxTrees.functionName(node))) {
            throw new QueryError(node, "The function " + SyntaxTrees.functionName(node) + " needs OVER.");
        }
        return new Operators(this, node).translate();
    }

    /** The selected item that a name stands for, or null if it stands for a column or for nothing. */
    SelectList.@Nullable Item aliasFor(SqlIdentifier name) {
        List<SelectList.Item> items = name.isSimple()
                ? Lists.filter(
                        Name.of(name).among(aliases, SelectList.Item::name), item -> !inProgress.contains(item.node()))
                : List.of();
        if (items.isEmpty()) {
            return null;
        }
        Scope.Match column = prefersAliases ? scope.findOwn(name) : scope.find(name);
        if (column != null
                && (!prefersAliases
                        || rows.regrouped(column.column().value()).symbols().stream()
                                .allMatch(rows::owns))) {
            return null;
        } else if (items.size() > 1) {
            throw new QueryError(name, "The name " + Name.of(name) + " is ambiguous: several output columns have it.");
        }
        return items.get(0);
    }

    private Term resolve(SqlIdentifier name) {
        if (name.isStar()) {
            throw new QueryError(name, "* can be only a selected item or the argument of count.");
        }
        SelectList.Item alias = aliasFor(name);
        if (alias != null) {
            return term(alias);
        }
        Scope.Match match = scope.find(name);
        if (match == null) {
            return Optional.ofNullable(
                            name.isSimple() && !Name.of(name).quoted()
                                    ? Constants.clock(analysis, name.getSimple())
                                    : null)
                    .orElseThrow(() -> scope.unknown(
                            name, aliases.stream().map(SelectList.Item::name).toList()));
        }
        Term value = match.column().value();
        analysis.mention(value, name);
        for (int part = match.parts(); part < name.names.size(); part++) {
            value = field(analysis.terms(name), value, Name.of(name, part));
        }
        return value;
    }

    static Term field(TermBuilder t, Term struct, Name name) {
        List<String> fields = struct.type().is(Kind.STRUCT)
                ? name.among(struct.type().names(), field -> field)
                : List.of(name.text());
        if (fields.size() != 1) {
            throw new GpuException(
                    fields.isEmpty()
                            ? name.unknown("field", struct.type().names())
                            : "The field " + name + " is ambiguous.");
        }
        return SqlFunctions.apply(t, "field", struct, Literal.of(fields.get(0)));
    }
}
