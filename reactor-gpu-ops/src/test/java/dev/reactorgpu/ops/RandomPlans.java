package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.coalesce;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Seeded plans, each with the rows that {@link Model} gives for it. Every step takes and gives {@link #SCHEMA}. */
final class RandomPlans {
    static final Schema SCHEMA =
            schema(field("k", INT64), field("s", STRING), field("f", FLOAT64), field("d", Types.decimal(38, 2)));

    private static final List<String> NAMES = List.of("k", "s", "f", "d");
    private static final List<Integer> ALL = List.of(0, 1, 2, 3);
    private static final int MOST_ROWS = 2500;
    private static final BigDecimal LARGEST = new BigDecimal("9".repeat(36) + ".99");
    /** Thousands of values below this still have a sum. */
    private static final BigDecimal SUMMABLE = BigDecimal.TEN.pow(32);

    private final Random random;
    private final Rig rig;
    private final List<Sample> stored;

    /** {@code ordered} says whether the manual promises the order of the rows too. */
    record Sample(Frame frame, List<List<Object>> rows, String text, boolean ordered) {
        Sample(Frame frame, List<List<Object>> rows, String text) {
            this(frame, rows, text, false);
        }

        /** The rows as text, sorted unless their order counts. */
        List<String> comparable(List<List<Object>> some) {
            List<String> spelled = Model.spelled(some);
            return ordered ? spelled : spelled.stream().sorted().toList();
        }
    }

    private record Condition(Expr expr, Predicate<List<Object>> model) {}

    RandomPlans(long seed, Rig rig) {
        this(seed, rig, List.of());
    }

    /** Takes its sources from among the stored ones, if there are any. */
    RandomPlans(long seed, Rig rig, List<Sample> stored) {
        this.stored = stored;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.rig = rig;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    List<Integer> someColumns(int least) {
        List<Integer> columns = new ArrayList<>(ALL);
        Collections.shuffle(columns, random);
        return columns.subList(0, least + random.nextInt(3 - least));
    }

    static String[] names(List<Integer> columns) {
        return columns.stream().map(NAMES::get).toArray(String[]::new);
    }

    /** Writes sources of many sizes, some of them sorted or partitioned so that scans can skip most of their files. */
    List<Sample> store(Path folder) {
        List<Sample> samples = new ArrayList<>();
        for (int count : List.of(0, 1, 4, 12, 30, 30, 300, 300, 300, 600, 600, 600)) {
            int layout = samples.size() % 4;
            Sample source = source(count, layout == 3 ? 8 : pick(List.of(40, 200)), 0);
            if (samples.size() % 3 > 0) {
                source = withSmallDecimals(source);
            }
            Path path = folder.resolve(String.valueOf(samples.size()));
            ParquetSink sink = ParquetSink.to(path).maxFileRows(100);
            (layout == 3 ? sink.partitionBy(pick(List.of("k", "k", "s"))) : sink)
                    .write(source.frame
                            .sort(col(List.of("k", "s", "d", "f").get(layout)).asc())
                            .toFlux(rig.gpu))
                    .block();
            samples.add(new Sample(Frame.scan(ParquetSource.of(path)), source.rows, "files " + samples.size()));
        }
        return samples;
    }

    /** Caches sources of many sizes whose columns can mostly be stored narrowly. Some are sorted, so that scans can skip segments. */
    List<Sample> cache(Owned caches) {
        Map<Integer, String> sortKeys = Map.of(5, "s", 7, "k", 8, "f", 9, "s", 10, "d", 11, "k");
        List<Sample> samples = new ArrayList<>();
        for (int count : List.of(0, 1, 4, 12, 30, 30, 300, 300, 300, 600, 600, 600, 600)) {
            int number = samples.size();
            Sample source = source(count, List.of(3, 40, 300).get(number % 3), number % 5 == 0 ? 0.5 : 0);
            if (number % 4 > 0) {
                source = withSmallDecimals(source);
            }
            String key = sortKeys.get(number);
            Frame frame = key != null ? source.frame.sort(col(key).asc()) : source.frame;
            FrameCache cache = frame.rebatch(20).cache(rig.gpu, "sample " + number);
            caches.add(cache);
            samples.add(new Sample(cache.frame(), source.rows, "cache " + number, key == null));
        }
        return samples;
    }

    private static Sample withSmallDecimals(Sample input) {
        return new Sample(
                input.frame.filter(col("d").isNull().or(col("d").abs().lt(SUMMABLE))),
                input.rows.stream()
                        .filter(row -> row.get(3) == null
                                || ((BigDecimal) row.get(3)).abs().compareTo(SUMMABLE) < 0)
                        .toList(),
                input.text);
    }

    Sample source() {
        if (!stored.isEmpty()) {
            return pick(stored);
        }
        return source(
                pick(List.of(0, 1, 30, 300, 300, 600, 600)), pick(List.of(3, 40, 2000)), pick(List.of(0.0, 0.0, 0.9)));
    }

    private Sample source(int count, int keys, double hot) {
        List<List<Object>> rows = Stream.generate(() -> row(
                        random.nextDouble() < hot ? 1L : (long) random.nextInt(keys),
                        pick(List.of("", "a", "é", "東京", "a longer string"))
                                + (random.nextBoolean() ? "" : random.nextInt(keys)),
                        random.nextInt(8) == 0
                                ? pick(List.of(Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY))
                                : (random.nextInt(keys) - 2) / 2.0,
                        random.nextInt(4) == 0
                                ? pick(List.of(LARGEST, LARGEST.negate()))
                                : BigDecimal.valueOf(random.nextInt(keys) - 1, 2)))
                .map(values -> values.stream()
                        .map(value -> random.nextInt(12) == 0 ? null : value)
                        .toList())
                .limit(count)
                .toList();
        int[] bounds = IntStream.concat(IntStream.of(0, count), random.ints(random.nextInt(12), 0, count + 1))
                .sorted()
                .toArray();
        Flux<GpuTable> tables =
                Flux.range(1, bounds.length - 1).map(i -> rig.table(SCHEMA, rows.subList(bounds[i - 1], bounds[i])));
        return new Sample(Frame.from(tables), rows, count + " rows", true);
    }

    Sample plan(int depth) {
        if (depth == 0) {
            return source();
        }
        Sample input = plan(depth - 1);
        Sample result = switch (random.nextInt(13)) {
            case 0, 1, 2 -> filter(input);
            case 3, 4, 5, 6 -> join(input, random.nextInt(4) == 0 ? input : plan(random.nextInt(depth)));
            case 7, 8 -> aggregate(input);
            case 9 -> union(input, random.nextBoolean() ? input : plan(depth - 1));
            case 10 -> window(input);
            case 11 -> top(input);
            default -> rearrange(input);
        };
        return result.rows.size() > MOST_ROWS ? input : result;
    }

    private Condition condition(int depth) {
        if (depth > 0 && random.nextBoolean()) {
            Condition a = condition(depth - 1);
            Condition b = condition(depth - 1);
            return random.nextBoolean()
                    ? new Condition(a.expr.and(b.expr), a.model.and(b.model))
                    : new Condition(a.expr.or(b.expr), a.model.or(b.model));
        }
        int column = pick(ALL);
        Expr value = col(NAMES.get(column));
        Object limit =
                List.of(pick(List.of(1L, 20L)), "b", 0.0, BigDecimal.ZERO).get(column);
        return switch (random.nextInt(4)) {
            case 0 -> new Condition(value.isNull(), row -> row.get(column) == null);
            case 1 ->
                new Condition(
                        value.le(limit), row -> row.get(column) != null && Model.compare(row.get(column), limit) <= 0);
            default ->
                new Condition(
                        value.le(limit).not(),
                        row -> row.get(column) != null && Model.compare(row.get(column), limit) > 0);
        };
    }

    Sample filter(Sample input) {
        if (random.nextInt(8) == 0) {
            // The division fails unless the first filter has done its work.
            return new Sample(
                    input.frame
                            .filter(col("k").gt(0))
                            .filter(Expr.lit(100).div(col("k")).gt(3)),
                    input.rows.stream()
                            .filter(row -> row.get(0) instanceof Long k && k > 0 && 100 / k > 3)
                            .toList(),
                    input.text + " > divide",
                    input.ordered);
        }
        if (random.nextInt(5) == 0) {
            Object most = Model.max(Model.values(input.rows, 2));
            return new Sample(
                    input.frame.filter(col("f").lt(
                                    input.frame.aggregate(Aggregate.max("f")).scalar())),
                    input.rows.stream()
                            .filter(row -> row.get(2) != null && Model.compare(row.get(2), most) < 0)
                            .toList(),
                    input.text + " > below max",
                    input.ordered);
        }
        Condition condition = condition(2);
        return new Sample(
                input.frame.filter(condition.expr),
                input.rows.stream().filter(condition.model).toList(),
                input.text + " > filter " + condition.expr,
                input.ordered);
    }

    private Sample join(Sample left, Sample right) {
        JoinType type = pick(List.of(JoinType.values()));
        List<Integer> keys = someColumns(random.nextInt(6) == 0 ? 0 : 1);
        Condition extra = pick(List.of(
                new Condition(Expr.lit(true), pair -> true),
                new Condition(Expr.lit(true), pair -> true),
                new Condition(
                        col("f").lt(col("r_f")),
                        pair -> pair.get(2) != null
                                && pair.get(6) != null
                                && Model.compare(pair.get(2), pair.get(6)) < 0),
                new Condition(col("s").eq(col("r_s")), pair -> Model.equal(pair.get(1), pair.get(5))),
                new Condition(
                        col("r_d").isNotNull().and(col("s").isNotNull()),
                        pair -> pair.get(7) != null && pair.get(1) != null)));
        return join(left, right, type, keys, extra);
    }

    /** A join of groups with a small table. */
    Sample joinOfGroups() {
        Sample groups = aggregate(source());
        Sample few = top(source());
        JoinType type = pick(List.of(JoinType.SEMI, JoinType.SEMI, JoinType.SEMI, JoinType.ANTI, JoinType.INNER));
        return join(
                random.nextBoolean() ? groups : filter(groups),
                few,
                type,
                List.of(pick(List.of(0, 0, 1, 2, 3))),
                new Condition(Expr.lit(true), pair -> true));
    }

    /** Most rows of both sides have one key. */
    Sample hotJoin() {
        Condition extra = random.nextInt(3) == 0
                ? new Condition(Expr.lit(true), pair -> true)
                : new Condition(col("f").eq(col("r_f")), pair -> Model.equal(pair.get(2), pair.get(6)));
        return join(source(250, 200, 0.9), source(250, 200, 0.9), pick(List.of(JoinType.values())), List.of(0), extra);
    }

    private Sample join(Sample left, Sample right, JoinType type, List<Integer> keys, Condition extra) {
        JoinOn on = JoinOn.on(extra.expr);
        for (int key : keys) {
            on = on.and(NAMES.get(key), "r_" + NAMES.get(key));
        }
        Frame joined = left.frame.join(right.frame.prefix("r_"), type, on);
        List<List<Object>> rows = Model.join(
                left.rows,
                right.rows,
                NAMES.size(),
                NAMES.size(),
                type,
                (a, b) -> keys.stream().allMatch(key -> Model.equal(a.get(key), b.get(key)))
                        && extra.model.test(Model.beside(a, b)));
        String text = "(" + left.text + ") " + type + " (" + right.text + ") on " + keys + " " + extra.expr;
        if (type == JoinType.SEMI || type == JoinType.ANTI) {
            return new Sample(
                    joined,
                    rows.stream().map(row -> row.subList(0, NAMES.size())).toList(),
                    text);
        }
        List<Integer> chosen = ALL.stream()
                .map(column -> column + (random.nextBoolean() ? 4 : 0))
                .toList();
        Expr[] columns = chosen.stream()
                .map(i -> col((i < 4 ? "" : "r_") + NAMES.get(i % 4)).as(NAMES.get(i % 4)))
                .toArray(Expr[]::new);
        return new Sample(
                joined.select(columns),
                rows.stream().map(row -> Model.pick(row, chosen)).toList(),
                text + " keeping " + chosen);
    }

    private static List<Object> summable(List<List<Object>> rows) {
        return Model.values(rows, 3).stream()
                .<Object>map(value -> ((BigDecimal) value).remainder(SUMMABLE).setScale(2))
                .toList();
    }

    private record ModelledAggregate(Aggregate aggregate, Function<List<List<Object>>, Object> model) {}

    /** A function that gives the type of the column. Floats are halves, so their sums are exact in any order. */
    private ModelledAggregate anAggregate(int column, boolean distinct) {
        String name = NAMES.get(column);
        List<ModelledAggregate> choices = new ArrayList<>(List.of(
                new ModelledAggregate(Aggregate.min(name), rows -> Model.min(Model.values(rows, column))),
                new ModelledAggregate(Aggregate.max(name), rows -> Model.max(Model.values(rows, column)))));
        int counted = pick(ALL);
        if (column == 0) {
            choices.add(new ModelledAggregate(Aggregate.count(), rows -> (long) rows.size()));
            choices.add(new ModelledAggregate(Aggregate.count(NAMES.get(counted)), rows ->
                    (long) Model.values(rows, counted).size()));
            choices.addAll(Collections.nCopies(
                    distinct ? 2 : 0,
                    new ModelledAggregate(
                            Aggregate.countDistinct(NAMES.get(counted)),
                            rows -> Model.countDistinct(Model.values(rows, counted)))));
        }
        if (column != 1) {
            choices.addAll(Collections.nCopies(
                    2,
                    column == 3
                            ? new ModelledAggregate(
                                    Aggregate.sum(col(name).mod(SUMMABLE)), rows -> Model.sum(summable(rows)))
                            : new ModelledAggregate(
                                    Aggregate.sum(name), rows -> Model.sum(Model.values(rows, column)))));
        }
        return pick(choices);
    }

    Sample aggregate(Sample input) {
        List<Integer> keys = someColumns(0);
        Map<Integer, ModelledAggregate> functions = new TreeMap<>();
        ALL.stream()
                .filter(column -> !keys.contains(column))
                .forEach(column -> functions.put(column, anAggregate(column, true)));
        Map<List<Object>, List<List<Object>>> groups =
                keys.isEmpty() ? Map.of(List.of(), input.rows) : Model.groups(input.rows, keys);
        Aggregate[] aggregates = functions.entrySet().stream()
                .map(entry -> entry.getValue().aggregate.as(NAMES.get(entry.getKey())))
                .toArray(Aggregate[]::new);
        return new Sample(
                input.frame.groupBy(names(keys)).aggregate(aggregates).select(names(ALL)),
                groups.values().stream()
                        .map(rows -> ALL.stream()
                                .map(column -> keys.contains(column)
                                        ? rows.get(0).get(column)
                                        : functions.get(column).model.apply(rows))
                                .toList())
                        .toList(),
                input.text + " > group by " + keys + " " + Arrays.toString(aggregates));
    }

    /** Puts the size of each row's group into its first column. */
    Sample mapGroups(Sample input) {
        List<Integer> keys = random.nextBoolean() ? List.of(0) : someColumns(1);
        ArrowFunction size = (group, step) -> {
            BigIntVector first = (BigIntVector) group.getVector(0);
            IntStream.range(0, group.getRowCount()).forEach(row -> first.setSafe(row, group.getRowCount()));
            return group;
        };
        return new Sample(
                input.frame.groupBy(names(keys)).mapGroups(SCHEMA, () -> size),
                Model.groups(input.rows, keys).values().stream()
                        .flatMap(rows ->
                                rows.stream().map(row -> Model.beside(row((long) rows.size()), row.subList(1, 4))))
                        .toList(),
                input.text + " > function over groups by " + keys);
    }

    private Sample union(Sample left, Sample right) {
        return new Sample(
                left.frame.union(right.frame.select("d", "f", "s", "k")),
                Stream.concat(left.rows.stream(), right.rows.stream()).toList(),
                "(" + left.text + ") union (" + right.text + ")",
                left.ordered && right.ordered);
    }

    /** An order by all columns, so that only equal rows tie. */
    record Order(SortKey[] keys, Comparator<List<Object>> model) {}

    Order order() {
        List<Integer> columns = new ArrayList<>(ALL);
        Collections.shuffle(columns, random);
        List<SortKey> keys = new ArrayList<>();
        Comparator<List<Object>> model = Comparator.comparingInt(List::size);
        for (int column : columns) {
            boolean descending = random.nextBoolean();
            boolean nullsFirst = random.nextBoolean();
            SortKey key = descending
                    ? col(NAMES.get(column)).desc()
                    : col(NAMES.get(column)).asc();
            keys.add(nullsFirst ? key.nullsFirst() : key);
            Comparator<Object> values = descending ? (a, b) -> Model.compare(b, a) : Model::compare;
            model = model.thenComparing(
                    row -> row.get(column), nullsFirst ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
        }
        return new Order(keys.toArray(SortKey[]::new), model);
    }

    Sample sort(Sample input) {
        Order order = order();
        return new Sample(
                input.frame.sort(order.keys),
                input.rows.stream().sorted(order.model).toList(),
                input.text + " > sort",
                true);
    }

    /** A sorted source, followed by steps that keep the order. */
    Sample orderedPlan(int depth) {
        if (depth == 0) {
            return sort(source());
        }
        Sample input = orderedPlan(depth - 1);
        int limit = pick(List.of(7, 250));
        return switch (random.nextInt(7)) {
            case 0, 1 -> filter(input);
            case 2, 3 -> withScalar(input, source());
            case 4 -> union(input, orderedPlan(0));
            case 5 -> new Sample(input.frame.rebatch(37), input.rows, input.text + " > rebatch", true);
            default ->
                new Sample(
                        input.frame.limit(limit),
                        input.rows.stream().limit(limit).toList(),
                        input.text + " > limit " + limit,
                        true);
        };
    }

    /** Adds another frame's least key to each key, or keeps the rows that have it. */
    private Sample withScalar(Sample input, Sample other) {
        Expr scalar = other.frame.aggregate(Aggregate.min("k")).scalar();
        Long least = (Long) Model.min(Model.values(other.rows, 0));
        if (random.nextInt(3) == 0) {
            return new Sample(
                    input.frame.filter(col("k").eq(scalar)),
                    input.rows.stream()
                            .filter(row -> Model.equal(row.get(0), least))
                            .toList(),
                    input.text + " > equal to least of " + other.text,
                    input.ordered);
        }
        return new Sample(
                input.frame.with(col("k").plus(scalar).as("k")),
                input.rows.stream()
                        .map(row -> Model.beside(
                                row(least != null && row.get(0) instanceof Long k ? (Object) (k + least) : null),
                                row.subList(1, 4)))
                        .toList(),
                input.text + " > plus least of " + other.text,
                input.ordered);
    }

    private Sample top(Sample input) {
        Order order = order();
        int count = pick(List.of(0, 5, 400));
        return new Sample(
                random.nextBoolean()
                        ? input.frame.top(count, order.keys)
                        : input.frame.sort(order.keys).limit(count),
                input.rows.stream().sorted(order.model).limit(count).toList(),
                input.text + " > top " + count,
                true);
    }

    Sample window(Sample input) {
        List<Integer> keys = someColumns(0);
        Order order = order();
        int kind = random.nextInt(7);
        int column = kind < 3 ? 0 : pick(ALL);
        int distance = pick(List.of(1, 2, 70));
        ModelledAggregate modelled = anAggregate(column, kind == 6);
        WindowFunction function = List.of(
                        WindowFunction.rowNumber(),
                        WindowFunction.rank(),
                        WindowFunction.denseRank(),
                        WindowFunction.lag(col(NAMES.get(column)), distance),
                        WindowFunction.lead(col(NAMES.get(column)), distance),
                        WindowFunction.running(modelled.aggregate),
                        WindowFunction.total(modelled.aggregate))
                .get(kind);
        List<List<Object>> result = new ArrayList<>();
        for (List<List<Object>> group : Model.groups(input.rows, keys).values()) {
            List<List<Object>> rows = group.stream().sorted(order.model).toList();
            Object total = modelled.model.apply(rows);
            for (int i = 0; i < rows.size(); i++) {
                List<Object> row = new ArrayList<>(rows.get(i));
                Stream<List<Object>> before = rows.stream().filter(other -> order.model.compare(other, row) < 0);
                row.set(
                        column,
                        switch (kind) {
                            case 0 -> (Object) (i + 1L);
                            case 1 -> (Object) (before.count() + 1);
                            case 2 ->
                                (Object) (before.map(other -> Model.pick(other, ALL))
                                                .distinct()
                                                .count()
                                        + 1);
                            case 3 ->
                                i < distance ? null : rows.get(i - distance).get(column);
                            case 4 ->
                                i + distance >= rows.size()
                                        ? null
                                        : rows.get(i + distance).get(column);
                            case 5 -> modelled.model.apply(rows.subList(0, i + 1));
                            default -> total;
                        });
                result.add(row);
            }
        }
        Frame frame = input.frame
                .window(Window.partitionBy(names(keys)).orderBy(order.keys), function.as("w"))
                .with(col("w").as(NAMES.get(column)))
                .drop("w");
        return new Sample(
                frame,
                result,
                input.text + " > window " + kind + " by " + keys + " " + modelled.aggregate + " " + distance);
    }

    private Sample rearrange(Sample input) {
        List<Integer> keys = someColumns(1);
        return switch (random.nextInt(4)) {
            case 0 ->
                new Sample(
                        input.frame.distinct(),
                        List.copyOf(Model.groups(input.rows, ALL).keySet()),
                        input.text + " > distinct");
            case 1 -> new Sample(input.frame.rebatch(37), input.rows, input.text + " > rebatch", input.ordered);
            case 2 ->
                new Sample(input.frame.repartition(5, names(keys)), input.rows, input.text + " > repartition " + keys);
            default ->
                new Sample(
                        input.frame
                                .repartition(5, "k")
                                .with(coalesce(col("k"), 0).mod(7).as("k")),
                        input.rows.stream()
                                .map(row -> Model.beside(
                                        row(row.get(0) == null ? 0 : (Long) row.get(0) % 7), row.subList(1, 4)))
                                .toList(),
                        input.text + " > new key");
        };
    }
}
