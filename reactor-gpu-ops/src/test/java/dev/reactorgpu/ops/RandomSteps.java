package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;

import dev.reactorgpu.ops.RandomPlans.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The steps of {@link RandomPlans} that reshape a table or compare two. */
record RandomSteps(RandomPlans plans) {
    private static final List<Integer> ALL = List.of(0, 1, 2, 3);
    private static final List<BiFunction<RandomSteps, Sample, Sample>> STEPS = List.of(
            RandomSteps::rollup,
            RandomSteps::pivotAndBack,
            RandomSteps::setOperation,
            RandomSteps::offset,
            RandomSteps::distinctOn,
            RandomSteps::splitAndBack,
            RandomSteps::asOfJoin);

    static final int COUNT = STEPS.size();

    /** One of the steps over a random plan, and at times under a filter that may move below it. */
    Sample plan(int step) {
        Sample result = STEPS.get(step).apply(this, plans.plan(plans.pick(List.of(0, 0, 1))));
        return flip() ? plans.filter(result) : result;
    }

    private boolean flip() {
        return plans.pick(List.of(true, false));
    }

    /** The first column is the level plus four times the count. */
    private Sample rollup(Sample input) {
        boolean distinct = flip();
        List<List<Object>> rows = new ArrayList<>();
        for (List<Integer> keys : List.of(List.of(1, 2), List.of(1), List.<Integer>of())) {
            Map<List<Object>, List<List<Object>>> groups =
                    keys.isEmpty() ? Map.of(List.of(), input.rows()) : Model.groups(input.rows(), keys);
            groups.forEach((key, group) -> rows.add(row(
                    (3 >> keys.size()) + 4 * (distinct ? Model.countDistinct(Model.values(group, 0)) : group.size()),
                    keys.isEmpty() ? null : key.get(0),
                    keys.size() < 2 ? null : key.get(1),
                    Model.max(Model.values(group, 3)))));
        }
        Frame frame = input.frame()
                .rollup("s", "f")
                .aggregate(
                        Aggregate.grouping("s", "f").as("level"),
                        (distinct ? Aggregate.countDistinct("k") : Aggregate.count()).as("n"),
                        Aggregate.max("d").as("d"))
                .select(col("level").plus(col("n").times(4)).as("k"), col("s"), col("f"), col("d"));
        return new Sample(frame, rows, input.text() + " > rollup " + distinct);
    }

    private Sample pivotAndBack(Sample input) {
        List<String> values = List.of("a", "é", "東京");
        return new Sample(
                input.frame()
                        .groupBy("k", "d")
                        .pivot("s", values)
                        .aggregate(Aggregate.max("f"))
                        .unpivot("s", "f", values.toArray(String[]::new))
                        .select("k", "s", "f", "d"),
                Model.groups(input.rows(), List.of(0, 1, 3)).entrySet().stream()
                        .map(group -> row(
                                group.getKey().get(0),
                                group.getKey().get(1),
                                Model.max(Model.values(group.getValue(), 2)),
                                group.getKey().get(2)))
                        .filter(row -> row.get(1) != null && values.contains(row.get(1)) && row.get(2) != null)
                        .toList(),
                input.text() + " > pivot > unpivot");
    }

    private Sample setOperation(Sample left) {
        Sample right = flip() ? plans.filter(left) : plans.source();
        boolean intersects = flip();
        boolean all = flip();
        Map<List<Object>, List<List<Object>>> others = Model.groups(right.rows(), ALL);
        List<List<Object>> rows = new ArrayList<>();
        Model.groups(left.rows(), ALL).forEach((row, copies) -> {
            int own = all ? copies.size() : 1;
            int common = Math.min(own, others.getOrDefault(row, List.of()).size());
            rows.addAll(Collections.nCopies(intersects ? common : own - common, row));
        });
        BiFunction<Frame, Frame, Frame> step =
                intersects ? (all ? Frame::intersectAll : Frame::intersect) : (all ? Frame::exceptAll : Frame::except);
        return new Sample(
                step.apply(left.frame(), right.frame().select("d", "f", "s", "k")),
                rows,
                "(%s) %s %s (%s)".formatted(left.text(), intersects ? "intersect" : "except", all, right.text()));
    }

    private Sample offset(Sample input) {
        Sample sorted = input.ordered() && flip() ? input : plans.sort(input);
        int offset = plans.pick(List.of(3, 100, 400));
        long limit = plans.pick(List.of(5L, 100_000L, Long.MAX_VALUE));
        return new Sample(
                sorted.frame().offset(offset).limit(limit),
                sorted.rows().stream().skip(offset).limit(limit).toList(),
                sorted.text() + " > offset " + offset + " limit " + limit,
                true);
    }

    private Sample distinctOn(Sample input) {
        return distinctOn(input, plans.someColumns(1));
    }

    private Sample distinctOn(Sample input, List<Integer> keys) {
        RandomPlans.Order order = plans.order();
        return new Sample(
                input.frame().distinctOn(List.of(RandomPlans.names(keys)), order.keys()),
                Model.groups(input.rows(), keys).values().stream()
                        .map(group -> Collections.min(group, order.model()))
                        .toList(),
                input.text() + " > distinct on " + keys);
    }

    /** Each part is computed on its own, so together they only give the input if all draw alike. */
    private Sample splitAndBack(Sample input) {
        List<Integer> keys = plans.someColumns(0);
        return new Sample(
                input.frame().split(new double[] {1, 2}, 7, RandomPlans.names(keys)).stream()
                        .reduce(Frame::union)
                        .orElseThrow(),
                input.rows(),
                input.text() + " > split by " + keys);
    }

    /** By the first column or by none, with the third as the time. The last one then comes from the right. */
    private Sample asOfJoin(Sample left) {
        boolean keyed = flip();
        boolean forward = flip();
        boolean strict = flip();
        boolean outer = flip();
        Sample right = distinctOn(flip() ? left : plans.source(), keyed ? List.of(0, 2) : List.of(2));
        Comparator<List<Object>> ascending = (a, b) -> Model.compare(a.get(2), b.get(2));
        Comparator<List<Object>> time = forward ? ascending.reversed() : ascending;
        List<List<Object>> rows = left.rows().stream()
                .flatMap(row -> {
                    Optional<List<Object>> match = right.rows().stream()
                            .filter(other -> Stream.of(row.get(2), other.get(2)).allMatch(Objects::nonNull)
                                    && (!keyed || Model.equal(row.get(0), other.get(0)))
                                    && time.compare(other, row) < (strict ? 0 : 1))
                            .max(time);
                    return match.or(() -> Optional.ofNullable(outer ? Collections.nCopies(4, null) : null)).stream()
                            .map(other -> Model.beside(row.subList(0, 3), other.subList(3, 4)));
                })
                .toList();
        AsOf nearest = forward ? AsOf.forward("f") : AsOf.backward("f");
        AsOf on = strict ? nearest.strictly() : nearest;
        Frame frame = left.frame()
                .drop("d")
                .asOfJoin(
                        keyed ? right.frame().drop("s") : right.frame().drop("s", "k"),
                        outer ? JoinType.LEFT : JoinType.INNER,
                        keyed ? on.by("k") : on);
        return new Sample(
                frame,
                rows,
                "(%s) as of %s (%s)".formatted(left.text(), List.of(keyed, forward, strict, outer), right.text()));
    }
}
