package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AsOfNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts both sides of an as-of join into one sorted stream, in which a left row's match is the last right row before it. */
public final class AsOfAnalyzer {
    /**
     * What makes a right row the match of a left one.
     *
     * @param keys must be equal
     * @param time the right one is the nearest at or before the left one, or with {@code forward} at or after it
     * @param strict whether equal times do not match
     * @param tolerance the greatest distance between the times
     */
    public record Match(
            List<JoinAnalyzer.Key> keys,
            JoinAnalyzer.Key time,
            boolean forward,
            boolean strict,
            @Nullable UnresolvedExpr tolerance) {}

    private final PlanBuilder left;
    private final PlanBuilder right;
    private final SymbolAllocator symbols;

    // How each side fills the union's columns. It has nulls in the others.
    private final Map<Symbol, Term> fromLeft = new LinkedHashMap<>();
    private final Map<Symbol, Term> fromRight = new LinkedHashMap<>();

    private final Map<Symbol, SortOrder> order = new LinkedHashMap<>();
    private final Map<Symbol, Term> matched = new LinkedHashMap<>();

    private AsOfAnalyzer(PlanBuilder left, PlanBuilder right) {
        this.left = left;
        this.right = right;
        symbols = left.analyzer.symbols;
    }

    public static Plan analyze(PlanBuilder left, PlanBuilder right, Match match, boolean outer) {
        return new AsOfAnalyzer(left, right).join(match, outer);
    }

    private Plan join(Match match, boolean outer) {
        left.visible().forEach(column -> fromLeft.put(column, column));
        TermBuilder t = new TermBuilder("the distance from " + match.time.left() + " to " + match.time.right());
        List<Term> conditions = new ArrayList<>();
        for (JoinAnalyzer.Key key : match.keys) {
            Symbol column = sortBy(key, false);
            conditions.add(t.equal(column, ofMatch(column)));
        }
        List<Symbol> keys = List.copyOf(order.keySet());
        Symbol time = sortBy(match.time, match.forward);
        conditions.addAll(inReach(t, match, time, ofMatch(time)));

        // Among equal times, the right rows come first unless they must not match.
        Symbol isRight = symbols.hidden(ValueType.BOOL);
        fromLeft.put(isRight, Literal.FALSE);
        fromRight.put(isRight, Literal.TRUE);
        order.put(isRight, new SortOrder(!match.strict, false));

        RowType added = addedColumns(JoinAnalyzer.sharedNames(Lists.concat(match.keys, List.of(match.time))));
        RowType columns = left.plan().output().select(left.visible()).concat(outer ? added.nullable() : added);
        List<Symbol> all = Lists.distinct(Lists.concat(fromLeft.keySet(), fromRight.keySet()));
        return Plan.of(
                new AsOfNode(
                        keys,
                        Ordering.of(order),
                        isRight,
                        new ProjectNode(List.copyOf(matched.keySet()), matched),
                        t.and(conditions),
                        outer,
                        columns),
                Plan.of(new UnionNode(), padded(right, all, fromRight), padded(left, all, fromLeft)));
    }

    /** A column of the union that both sides fill. It is the left one's own if that needs no cast, so that the sort moves it once. */
    private Symbol sortBy(JoinAnalyzer.Key key, boolean descending) {
        List<Term> values = key.resolve(left, right);
        Symbol column = values.get(0) instanceof Symbol own && !order.containsKey(own)
                ? own
                : symbols.named(key.left().toString(), values.get(0).type());
        fromLeft.put(column, values.get(0));
        fromRight.put(column, values.get(1));
        order.put(column, new SortOrder(descending, false));
        return column;
    }

    private Symbol ofMatch(Symbol column) {
        Symbol copy = symbols.named("right " + column, column.type());
        matched.put(copy, column);
        return copy;
    }

    private List<Term> inReach(TermBuilder t, Match match, Symbol time, Symbol rightTime) {
        Symbol earlier = match.forward ? time : rightTime;
        Symbol later = match.forward ? rightTime : time;
        // The order sees to the rest, but puts nulls last.
        Term inOrder = t.lessOrEqual(earlier, later);
        if (match.tolerance == null) {
            return List.of(inOrder);
        }
        // As a decimal, even the least int64 has a difference.
        Term wide = later.type().is(ValueType.Kind.INTEGER) ? t.cast(later, ValueType.decimal(20, 0)) : later;
        return List.of(inOrder, t.lessOrEqual(t.subtract(wide, left.term(match.tolerance)), earlier));
    }

    /** The right side's columns in the result. They get new symbols, since both sides can stem from one plan. */
    private RowType addedColumns(Set<String> shared) {
        Map<Symbol, Term> sources = new HashMap<>();
        List<Symbol> added = new ArrayList<>();
        for (Symbol column : right.visible()) {
            if (JoinAnalyzer.isAdded(column, left, shared)) {
                Symbol carried = symbols.named(column.label(), column.type());
                Symbol output = symbols.named(column.label(), column.type());
                fromRight.put(carried, column);
                matched.put(output, carried);
                sources.put(output, column);
                added.add(output);
            }
        }
        return right.plan().output().project(added, sources);
    }

    private static Plan padded(PlanBuilder side, List<Symbol> columns, Map<Symbol, Term> own) {
        return Plan.of(
                new ExpandNode(List.of(
                        ProjectNode.of(columns, column -> own.getOrDefault(column, Literal.nullOf(column.type()))))),
                side.plan());
    }
}
