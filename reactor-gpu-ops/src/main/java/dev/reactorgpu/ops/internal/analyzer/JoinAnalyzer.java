package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Resolves a join's keys and condition, and the names of its result. */
public final class JoinAnalyzer {
    private JoinAnalyzer() {}

    /** A value from each side that must be equal. */
    public record Key(UnresolvedExpr left, UnresolvedExpr right) {
        /** Whether both are the column of one name, which the result then has only once. */
        boolean isShared() {
            return left instanceof UnresolvedExpr.Name && left.equals(right);
        }

        @Override
        public String toString() {
            return isShared() ? left.toString() : left + " = " + right;
        }

        /** The left value and the right one, in one type. */
        List<Term> resolve(PlanBuilder leftRows, PlanBuilder rightRows) {
            TermBuilder t = new TermBuilder("the join key " + left + " = " + right);
            Term a = leftRows.term(left);
            Term b = rightRows.term(right);
            ValueType type = t.common(a, b);
            return List.of(t.key(t.cast(a, type)), t.key(t.cast(b, type)));
        }
    }

    public static Plan analyze(
            PlanBuilder left, PlanBuilder right, JoinKind kind, List<Key> keys, @Nullable UnresolvedExpr condition) {
        List<Symbol> leftKeys = new ArrayList<>();
        List<Symbol> rightKeys = new ArrayList<>();
        for (Key key : keys) {
            List<Term> values = key.resolve(left, right);
            leftKeys.add(left.column(values.get(0)));
            rightKeys.add(right.column(values.get(1)));
        }
        Set<String> shared = sharedNames(keys);

        // Both sides can stem from one plan.
        Map<Symbol, Symbol> copies = new HashMap<>();
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        for (Symbol column : Lists.filter(right.plan().symbols(), left.plan().output()::contains)) {
            Symbol copy = left.analyzer.symbols.named(column.label(), column.type());
            copies.put(column, copy);
            assignments.put(copy, column);
        }
        UnaryOperator<Symbol> onRight = column -> copies.getOrDefault(column, column);
        Plan other = right.plan()
                .project(new ProjectNode(
                        right.plan().symbols().stream().map(onRight).toList(), assignments));

        Term test = condition == null
                ? Literal.TRUE
                : new TermBuilder(condition.toString()).condition(left.term(condition, name -> {
                    Symbol first = left.find(name);
                    Symbol second = right.find(name);
                    if (first != null && second != null && !shared.contains(name)) {
                        throw onBothSides(name);
                    } else if (first == null && second == null) {
                        throw PlanBuilder.unknown(name, Lists.concat(left.names(), right.names()));
                    }
                    return first != null ? first : onRight.apply(second);
                }));
        List<Symbol> all = Lists.concat(left.plan().symbols(), kind.pairs() ? other.symbols() : List.of());
        Plan join = Plan.of(
                new JoinNode(kind, leftKeys, rightKeys.stream().map(onRight).toList(), false, test, all),
                left.plan(),
                other);

        List<Analyzer.NamedTerm> outputs = new ArrayList<>();
        for (Symbol column : left.visible()) {
            String name = column.label();
            boolean fromEither = shared.contains(name) && kind.keepsUnmatched(1);
            outputs.add(new Analyzer.NamedTerm(
                    name,
                    fromEither ? new TermBuilder(name).coalesce(column, onRight.apply(right.resolve(name))) : column));
        }
        for (Symbol column : kind.pairs() ? right.visible() : List.<Symbol>of()) {
            if (isAdded(column, left, shared)) {
                outputs.add(Analyzer.NamedTerm.of(onRight.apply(column)));
            }
        }
        return left.analyzer.output(join, outputs);
    }

    static Set<String> sharedNames(List<Key> keys) {
        return keys.stream()
                .filter(Key::isShared)
                .map(key -> key.left.toString())
                .collect(Collectors.toSet());
    }

    /** Whether a column of the right side is one of its own in the result. It is an error if its name is taken by any but a shared key. */
    static boolean isAdded(Symbol column, PlanBuilder left, Set<String> shared) {
        boolean taken = left.find(column.label()) != null;
        if (taken && !shared.contains(column.label())) {
            throw onBothSides(column.label());
        }
        return !taken;
    }

    private static GpuException onBothSides(String name) {
        return new GpuException(
                "Column \"" + name + "\" is on both sides of a join. Use rename or prefix on one of them.");
    }
}
