package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.OffsetNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxAdapter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** ORDER BY, OFFSET and LIMIT. */
record OrderClause(
        List<SqlNode> items,
        @Nullable SqlNode offset,
        @Nullable SqlNode limit) {
    static final OrderClause NONE = new OrderClause(List.of(), null, null);

    record Key(SqlNode place, Term value, SortOrder order) {
        /** Takes an item with its direction. Nulls come last unless it says otherwise. */
        static Key of(SqlNode item, Function<SqlNode, Term> values) {
            SqlKind nulls = item.getKind();
            SqlNode directed =
                    nulls == SqlKind.NULLS_FIRST || nulls == SqlKind.NULLS_LAST ? ((SqlCall) item).operand(0) : item;
            boolean descending = directed.getKind() == SqlKind.DESCENDING;
            SqlNode value = descending ? ((SqlCall) directed).operand(0) : directed;
            return new Key(value, values.apply(value), new SortOrder(descending, nulls == SqlKind.NULLS_FIRST));
        }

        Key withValue(Term other) {
            return new Key(place, other, order);
        }
    }

    static List<Term> values(List<Key> keys) {
        return keys.stream().map(Key::value).toList();
    }

    /** The keys over the relation's own columns. */
    static List<UnresolvedExpr.Sorted> localize(List<Key> keys, Relation rows) {
        Iterator<Term> values = rows.localize(values(keys)).iterator();
        return keys.stream()
                .map(key -> new UnresolvedExpr.Sorted(new UnresolvedExpr.Resolved(values.next()), key.order))
                .toList();
    }

    static boolean isAll(SqlNode item) {
        return item instanceof SqlIdentifier name
                && name.isSimple()
                && name.getSimple().equals(SyntaxAdapter.ALL);
    }

    /** The index of the output column that a number stands for, or -1 for anything else. */
    static int position(SqlNode item, int columns) {
        if (!(item instanceof SqlNumericLiteral number && number.isInteger())) {
            return -1;
        }
        BigDecimal position = number.getValueAs(BigDecimal.class);
        if (position.signum() <= 0 || position.compareTo(BigDecimal.valueOf(columns)) > 0) {
            throw new QueryError(item, "There is no column number " + position + ". The query has " + columns + ".");
        }
        return position.intValue() - 1;
    }

    /** A number or a bare name means an output column before anything else. */
    List<Key> keys(List<Scope.Column> output, ExpressionTranslator expressions) {
        List<Key> keys = new ArrayList<>();
        for (SqlNode item : items) {
            Key key = Key.of(item, value -> isAll(value) ? Literal.TRUE : value(value, output, expressions));
            (isAll(key.place) ? Scope.values(output) : List.of(key.value))
                    .forEach(value -> keys.add(key.withValue(value)));
        }
        return keys;
    }

    private static Term value(SqlNode item, List<Scope.Column> output, ExpressionTranslator expressions) {
        int position = position(item, output.size());
        List<Term> named = item instanceof SqlIdentifier name && name.isSimple()
                ? Lists.distinct(Scope.values(Name.of(name).among(output, Scope.Column::name)))
                : List.of();
        if (named.size() > 1) {
            throw new QueryError(item, "The name " + Name.of(item) + " is ambiguous: several output columns have it.");
        }
        return position >= 0 ? output.get(position).value() : named.isEmpty() ? expressions.term(item) : named.get(0);
    }

    void apply(Relation rows, List<Key> keys, ExpressionTranslator expressions) {
        if (keys.isEmpty() && offset == null && limit == null) {
            return;
        }
        long skipped = offset == null ? 0 : expressions.count(offset, "OFFSET");
        long kept = limit == null ? Long.MAX_VALUE : expressions.count(limit, "LIMIT");
        List<UnresolvedExpr.Sorted> order = localize(keys, rows);
        List<Symbol> runs = rows.bindingColumns();
        if (runs.isEmpty()) {
            rows.extend(input -> {
                Plan plan = order.isEmpty()
                        ? input
                        : rows.analysis.analyzer.open(input).sort(order, SortNode.ALL_ROWS);
                plan = skipped == 0 ? plan : Plan.of(new OffsetNode(skipped), plan);
                return limit == null ? plan : Plan.of(new LimitNode(kept), plan);
            });
        } else if (offset != null || limit != null) {
            TermBuilder t = new TermBuilder("the limit of a correlated subquery");
            Symbol number = rows.rowNumber(runs, order);
            rows.filter(t.less(Literal.of(skipped), number));
            rows.filter(t.lessOrEqual(number, Literal.of(Math.min(kept, Long.MAX_VALUE - skipped) + skipped)));
        }
    }
}
