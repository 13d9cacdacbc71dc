package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;

import dev.reactorgpu.ops.RandomPlans.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded trees of several joins that keep all their tables' columns, so that the planner may reorder them. */
final class RandomJoins {
    private static final List<String> NAMES = List.of("k", "s", "f", "d");
    private static final int MOST_ROWS = 1500;

    private final RandomPlans random;
    private int tables;

    private record Tree(Sample sample, List<String> names) {}

    private record Test(Expr expr, Predicate<List<Object>> model) {}

    RandomJoins(RandomPlans random) {
        this.random = random;
    }

    /** Whether the physical plan has other joins than the logical one, or the same in another order. */
    static boolean isReordered(Frame frame) {
        return Stream.of(frame.explain().block().split("Physical plan"))
                        .map(plan -> plan.lines()
                                .map(String::strip)
                                .filter(line -> line.startsWith("Join") && line.contains(" on [t"))
                                .map(line -> line.replaceAll("([,\\]]).*", ""))
                                .toList())
                        .distinct()
                        .count()
                > 1;
    }

    /** A tree that the planner reorders, if one of a few tries is. */
    Sample reorderedTree() {
        Sample sample = tree();
        for (int tries = 0; tries < 8 && !isReordered(sample.frame()); tries++) {
            sample = tree();
        }
        return sample;
    }

    Sample tree() {
        Tree tree = table();
        for (int joins = random.pick(List.of(2, 3, 4)); joins > 0; joins--) {
            tree = join(tree, random.pick(List.of(true, true, true, false)) ? table() : join(table(), table()));
        }
        if (random.pick(List.of(true, false))) {
            return tree.sample;
        }
        int key = column(tree.names, 0);
        return new Sample(
                tree.sample.frame().filter(col(tree.names.get(key)).lt(15)).select(tree.names.get(1)),
                tree.sample.rows().stream()
                        .filter(row -> row.get(key) instanceof Long k && k < 15)
                        .map(row -> row.subList(1, 2))
                        .toList(),
                tree.sample.text() + " > " + tree.names.get(key) + " < 15");
    }

    private Tree table() {
        Sample source = random.source();
        for (int tries = 0; tries < 3 && source.rows().size() < 4; tries++) {
            source = random.source();
        }
        Sample input = switch (random.pick(List.of(0, 0, 0, 1, 1, 2))) {
            case 1 -> random.filter(source);
            case 2 -> random.aggregate(source);
            default -> source;
        };
        String prefix = "t" + tables++ + "_";
        return new Tree(
                new Sample(input.frame().prefix(prefix), input.rows(), prefix + "(" + input.text() + ")"),
                NAMES.stream().map(prefix::concat).toList());
    }

    /** The position of one column of any of the tables. */
    private int column(List<String> names, int kind) {
        return random.pick(IntStream.range(0, names.size() / NAMES.size())
                .mapToObj(table -> table * NAMES.size() + kind)
                .toList());
    }

    private Test comparison(List<String> names, int a, int b, boolean equal) {
        return new Test(
                equal
                        ? col(names.get(a)).eq(col(names.get(b)))
                        : col(names.get(a)).lt(col(names.get(b))),
                row -> row.get(a) != null
                        && row.get(b) != null
                        && Integer.signum(Model.compare(row.get(a), row.get(b))) == (equal ? 0 : -1));
    }

    /** Gives the left side alone if the result would be large, or have no row to get wrong. */
    private Tree join(Tree left, Tree right) {
        JoinType type =
                random.pick(Stream.concat(Collections.nCopies(9, JoinType.INNER).stream(), Stream.of(JoinType.values()))
                        .toList());
        List<String> names = new ArrayList<>(left.names);
        names.addAll(right.names);
        int width = left.names.size();
        int kind = random.pick(List.of(0, 0, 0, 0, 1, 2, 3));
        int leftKey = column(left.names, kind);
        int rightKey = width + column(right.names, kind);
        int leftOther = column(left.names, 0);
        int rightOther = width + column(right.names, 0);
        Test extra = random.pick(List.of(
                new Test(lit(true), row -> true),
                new Test(lit(true), row -> true),
                comparison(names, leftOther + 1, rightOther + 1, false),
                comparison(names, leftOther, rightOther, true),
                comparison(names, leftOther + 2, rightOther + 2, false),
                new Test(
                        col(names.get(leftOther))
                                .times(col(names.get(rightOther)))
                                .lt(900),
                        row -> row.get(leftOther) instanceof Long a
                                && row.get(rightOther) instanceof Long b
                                && a * b < 900)));
        // A later join may link the two sides of one without keys.
        boolean keyed = random.pick(List.of(true, true, true, false))
                || left.sample.rows().size() * right.sample.rows().size() > MOST_ROWS;
        JoinOn on =
                keyed ? JoinOn.on(names.get(leftKey), names.get(rightKey)).where(extra.expr) : JoinOn.on(extra.expr);
        List<List<Object>> rows = Model.join(
                left.sample.rows(),
                right.sample.rows(),
                width,
                right.names.size(),
                type,
                (a, b) -> (!keyed || Model.equal(a.get(leftKey), b.get(rightKey - width)))
                        && extra.model.test(Model.beside(a, b)));
        if (rows.isEmpty() || rows.size() > MOST_ROWS) {
            return left;
        }
        List<String> output = type == JoinType.SEMI || type == JoinType.ANTI ? left.names : names;
        return new Tree(
                new Sample(
                        left.sample.frame().join(right.sample.frame(), type, on),
                        rows.stream().map(row -> row.subList(0, output.size())).toList(),
                        "(" + left.sample.text() + " " + type + " " + right.sample.text()
                                + (keyed ? " on " : " not on ") + names.get(leftKey) + " = " + names.get(rightKey) + " "
                                + extra.expr + ")"),
                output);
    }
}
