package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.analyzer.JoinAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What makes two rows of a join match. Immutable. */
public final class JoinOn {
    static final JoinOn ALWAYS = new JoinOn(List.of(), null);

    final List<JoinAnalyzer.Key> keys;
    final @Nullable Expr condition;

    private JoinOn(List<JoinAnalyzer.Key> keys, @Nullable Expr condition) {
        this.keys = keys;
        this.condition = condition;
    }

    /** A key that has this name on both sides. The result has it once. */
    public static JoinOn on(String column) {
        return ALWAYS.and(column);
    }

    public static JoinOn on(String left, String right) {
        return ALWAYS.and(left, right);
    }

    public static JoinOn on(Expr left, Expr right) {
        return ALWAYS.and(left, right);
    }

    /** A condition on the columns of both sides. Unless it equates two of them, every pair of rows is tried. */
    public static JoinOn on(Expr condition) {
        return ALWAYS.where(condition);
    }

    public JoinOn and(String column) {
        return and(column, column);
    }

    public JoinOn and(String left, String right) {
        return and(Expr.col(left), Expr.col(right));
    }

    public JoinOn and(Expr left, Expr right) {
        return new JoinOn(
                Stream.concat(keys.stream(), Stream.of(new JoinAnalyzer.Key(left.unresolved, right.unresolved)))
                        .toList(),
                condition);
    }

    /** A further condition, which rows with equal keys must meet to match. */
    public JoinOn where(Expr extra) {
        return new JoinOn(keys, condition == null ? requireNonNull(extra) : condition.and(extra));
    }

    Stream<UnresolvedExpr> expressions() {
        return Stream.concat(
                keys.stream().flatMap(key -> Stream.of(key.left(), key.right())),
                Stream.ofNullable(condition).map(expr -> expr.unresolved));
    }

    @Override
    public String toString() {
        return "on " + keys + (condition == null ? "" : " where " + condition);
    }
}
