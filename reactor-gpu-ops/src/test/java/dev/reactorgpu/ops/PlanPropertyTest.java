package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Model.spelled;
import static dev.reactorgpu.testing.Fields.FLOAT16;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares plans with {@link Model}, with ample memory and with a budget that forces every other strategy. */
class PlanPropertyTest {
    private static final long TINY = 64 * 1024;
    private static final int PLANS = Integer.getInteger("plans", 200);
    private static final int FIRST_SEED = Integer.getInteger("seed", 0);

    private static void assertSameRows(List<List<Object>> actual, List<List<Object>> expected, String what) {
        Map<String, Integer> surplus = new TreeMap<>();
        spelled(actual).forEach(row -> surplus.merge(row, 1, Integer::sum));
        spelled(expected).forEach(row -> surplus.merge(row, -1, Integer::sum));
        assertThat(surplus.entrySet().stream()
                        .filter(entry -> entry.getValue() != 0)
                        .limit(6))
                .as("surplus rows of %s", what)
                .isEmpty();
    }

    private static String check(Fixture f, int firstSeed, int count, Function<RandomPlans, RandomPlans.Sample> plan) {
        return check(f, List.of(), firstSeed, count, plan);
    }

    /** Returns the strategies that were used. */
    private static String check(
            Fixture f,
            List<RandomPlans.Sample> stored,
            int firstSeed,
            int count,
            Function<RandomPlans, RandomPlans.Sample> plan) {
        Set<String> strategies = new TreeSet<>();
        List<org.junit.jupiter.api.function.Executable> checks = new ArrayList<>();
        IntStream.range(firstSeed, firstSeed + count)
                .forEach(seed -> checks.add(() -> {
                    RandomPlans.Sample sample = plan.apply(new RandomPlans(seed, f.rig, stored));
                    String what = "seed " + seed + ": " + sample.text();
                    List<List<Object>> actual = Assertions.assertDoesNotThrow(() -> f.rows(sample.frame()), what);
                    assertSameRows(actual, sample.rows(), what);
                    assertThat(sample.comparable(actual))
                            .as("the order of %s", what)
                            .isEqualTo(sample.comparable(sample.rows()));
                    f.profile().operators().forEach(entry -> strategies.add(entry.strategy()));
                }));
        Assertions.assertAll(checks);
        return strategies.toString();
    }

    @OnBothBackends
    void randomPlansMatchTheModel(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(check(f, FIRST_SEED, PLANS, plans -> plans.plan(3)))
                    .contains("broadcast right", "merged", "in memory");
        }
    }

    @OnBothBackends
    @Tag("long")
    void randomPlansMatchTheModelWhileSpilling(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            assertThat(check(f, FIRST_SEED + 1_000_000, PLANS, plans -> plans.plan(3)))
                    .contains("broadcast left", "partitioned", "external");
            assertThat(f.rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    @OnBothBackends
    @Tag("long")
    void functionsOverGroupsMatchTheModel(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.tiny(kind, 4 * TINY, backend -> backend)) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            check(
                    f,
                    stored,
                    FIRST_SEED,
                    PLANS / 2,
                    plans -> plans.filter(plans.mapGroups(plans.filter(plans.source()))));
        }
    }

    @OnBothBackends
    void reshapingStepsMatchTheModelWhileSpilling(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 2 * TINY, backend -> backend)) {
            for (int step : IntStream.range(0, RandomSteps.COUNT).toArray()) {
                check(f, FIRST_SEED, Math.max(1, PLANS / 25), plans -> new RandomSteps(plans).plan(step));
            }
        }
    }

    @OnBothBackends
    void randomPlansOverFilesMatchTheModel(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.tiny(kind, 4 * TINY, backend -> backend)) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            StringBuilder physical = new StringBuilder();
            assertThat(check(f, stored, FIRST_SEED, PLANS, plans -> {
                        physical.append(f.profile());
                        return plans.plan(3);
                    }))
                    .contains("passed its keys to a scan");
            assertThat(physical).containsPattern("Shared #\\d+\n.*  Scan").contains("as decimal(18,2))");
        }
    }

    @OnBothBackends
    void randomPlansOverCachesMatchTheModel(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(checkOverCaches(f, FIRST_SEED + 3_000_000)).contains("used a kept index");
        }
    }

    @OnBothBackends
    void randomPlansOverCachesMatchTheModelWhileSpilling(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 3 * TINY / 2, backend -> backend)) {
            assertThat(checkOverCaches(f, FIRST_SEED + 4_000_000))
                    .contains("passed its keys to a scan", "passed its threshold to a scan", "partitioned");
            assertThat(f.rig.gpu.stats().spilledBytes()).isPositive();
        }
    }

    private static String checkOverCaches(Fixture f, int firstSeed) {
        try (Owned caches = new Owned()) {
            List<RandomPlans.Sample> cached = new RandomPlans(0, f.rig).cache(caches);
            cached.forEach(sample -> sample.frame().schema().block());
            assertThat(f.rig.gpu.caches()).anyMatch(cache -> 2 * cache.storedBytes() < cache.plainBytes());
            int few = Math.max(1, PLANS / 10);
            return check(f, cached, firstSeed, Math.max(1, PLANS / 2), plans -> plans.plan(3))
                    + check(f, cached, firstSeed, few, plans -> plans.orderedPlan(2))
                    + check(f, cached, firstSeed, few, RandomPlans::joinOfGroups)
                    + check(f, cached, firstSeed, few, plans -> new RandomJoins(plans).tree());
        }
    }

    @OnBothBackends
    @Tag("long")
    void reorderedJoinsMatchTheModel(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.tiny(kind, 4 * TINY, backend -> backend)) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            AtomicInteger reordered = new AtomicInteger();
            assertThat(check(f, stored, FIRST_SEED, PLANS / 4, plans -> {
                        RandomPlans.Sample sample = new RandomJoins(plans).reorderedTree();
                        reordered.addAndGet(RandomJoins.isReordered(sample.frame()) ? 1 : 0);
                        return sample;
                    }))
                    .contains("passed its keys to a scan");
            assertThat(reordered).hasValueGreaterThan(PLANS / 10);
        }
    }

    @OnBothBackends
    void joinsOfGroupsMatchTheModel(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.tiny(kind, 4 * TINY, backend -> backend)) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            StringBuilder physical = new StringBuilder();
            check(f, stored, FIRST_SEED, PLANS, plans -> {
                physical.append(f.profile());
                return plans.joinOfGroups();
            });
            assertThat(physical).containsPattern("Aggregate.*\\n.*  Join semi");
        }
    }

    @Test
    void anOptimisedPlanCanBeOptimisedAgain(@TempDir Path folder) {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            check(f, stored, FIRST_SEED + 2_000_000, PLANS / 4, plans -> {
                RandomPlans.Sample sample =
                        plans.pick(List.of(true, false)) ? plans.plan(3) : new RandomJoins(plans).tree();
                return new RandomPlans.Sample(
                        Optimised.of(sample.frame()), sample.rows(), sample.text(), sample.ordered());
            });
        }
    }

    @OnBothBackends
    @Tag("long")
    void joinsWithAHotKeyOnBothSidesMatchTheModel(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, TINY / 2, backend -> backend)) {
            assertThat(check(f, FIRST_SEED, PLANS / 6, RandomPlans::hotJoin)).contains("hot keys in blocks");
        }
    }

    @OnBothBackends
    void windowsMatchTheModelAcrossManyTables(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            assertThat(check(f, FIRST_SEED, PLANS / 2, plans -> plans.window(plans.source())))
                    .contains("external");
        }
    }

    @OnBothBackends
    void theOrderOfASortSurvivesTheStepsThatKeepIt(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            assertThat(check(f, FIRST_SEED, PLANS / 10, plans -> plans.orderedPlan(0)))
                    .contains("external");
            check(f, FIRST_SEED, PLANS / 4, plans -> plans.orderedPlan(3));
            List<RandomPlans.Sample> stored = new RandomPlans(FIRST_SEED, f.rig).store(folder);
            check(f, stored, FIRST_SEED, PLANS / 4, plans -> plans.orderedPlan(3));
        }
    }

    @OnBothBackends
    void meansAndVariancesMatchTheModelFarFromZero(BackendKind kind) {
        Random random = new Random(3);
        List<List<Object>> rows = LongStream.range(0, 1500)
                .mapToObj(i -> row(i < 700 ? 0 : i % 500, i, i % 9 == 0 ? null : 1e9 + random.nextGaussian()))
                .toList();
        Map<List<Object>, List<List<Object>>> groups = Model.groups(rows, List.of(0));
        Schema schema = schema(field("k", INT64), field("i", INT64), field("x", FLOAT64));
        try (Fixture f = Fixture.tiny(kind, TINY, backend -> backend)) {
            Frame frame = Frame.from(f.rig.tables(schema, rows, 50));
            List<List<Object>> grouped = f.rows(frame.groupBy("k")
                    .aggregate(
                            Aggregate.mean("x"), Aggregate.variance("x"), Aggregate.stddev("x"), Aggregate.mean("i")));
            assertThat(grouped).hasSameSizeAs(groups.keySet()).allSatisfy(row -> {
                List<Object> values = Model.values(groups.get(row.subList(0, 1)), 2);
                assertClose(row.get(1), Model.mean(values));
                assertClose(row.get(2), Model.variance(values));
                assertClose(row.get(3), values.size() < 2 ? null : Math.sqrt(Model.variance(values)));
                assertClose(row.get(4), Model.mean(Model.values(groups.get(row.subList(0, 1)), 1)));
            });
            List<List<Object>> running = f.rows(frame.window(
                    Window.partitionBy("k").orderBy(col("i").asc()),
                    WindowFunction.running(Aggregate.variance("x")),
                    WindowFunction.running(Aggregate.mean("x"))));
            assertThat(running).hasSameSizeAs(rows).allSatisfy(row -> {
                List<Object> values = Model.values(
                        groups.get(row.subList(0, 1)).stream()
                                .filter(other -> (Long) other.get(1) <= (Long) row.get(1))
                                .toList(),
                        2);
                assertClose(row.get(3), Model.variance(values));
                assertClose(row.get(4), Model.mean(values));
            });
        }
    }

    private static void assertClose(Object actual, Double expected) {
        if (expected == null) {
            assertThat(actual).isNull();
        } else {
            assertThat((Double) actual).isCloseTo(expected, within(1e-4));
        }
    }

    @OnBothBackends
    void aSumFailsOnlyIfItsTotalDoesNotFit(BackendKind kind) {
        BigDecimal most = new BigDecimal("9".repeat(38));
        BigDecimal half = new BigDecimal("5" + "0".repeat(37));
        ArrowType wide = Types.decimal(38, 0);
        Aggregate sum = Aggregate.sum("x");
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(wide, most, most, most, most, most.negate(), most.negate(), most.negate())
                            .aggregate(sum)))
                    .containsExactly(row(most));
            assertThat(f.rows(
                            f.column(wide, half, half, BigDecimal.ONE.negate()).aggregate(sum)))
                    .containsExactly(row(most));
            assertThat(f.rows(f.column(INT64, Long.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE)
                            .aggregate(sum)))
                    .containsExactly(row(Long.MAX_VALUE - 1));
            BigDecimal narrow = new BigDecimal("9".repeat(18));
            assertThat(f.rows(f.column(
                                    Types.decimal(18, 0),
                                    Collections.nCopies(10, narrow.negate()).toArray())
                            .aggregate(sum)))
                    .containsExactly(row(narrow.multiply(BigDecimal.TEN).negate()));
            assertThat(f.rows(f.column(
                                    Types.decimal(3, 1),
                                    new BigDecimal("0.1"),
                                    new BigDecimal("0.0"),
                                    new BigDecimal("0.1"))
                            .aggregate(Aggregate.mean("x"))))
                    .containsExactly(row(new BigDecimal("0.0666667")));
            assertThatThrownBy(() -> f.rows(f.column(wide, half, half).aggregate(sum)))
                    .hasMessageContaining("Overflow in sum(x)");
            assertThatThrownBy(
                            () -> f.rows(f.column(wide, most, most, most, most).aggregate(sum)))
                    .hasMessageContaining("Overflow in sum(x)");
            assertThatThrownBy(() -> f.rows(f.column(INT64, Long.MAX_VALUE, 1L).aggregate(sum)))
                    .hasMessageContaining("Overflow in sum(x)");
        }
    }

    @OnBothBackends
    void everyComparableTypeCanBeAKey(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (ArrowType type : RandomTables.SCALARS) {
                if (type.equals(FLOAT16) || type.equals(Types.decimal(50, 3))) {
                    continue;
                }
                Schema schema = schema(field("x", type));
                List<List<Object>> rows = new RandomTables(1).rows(schema, 60);
                Function<List<Object>, List<Object>> key = row ->
                        row(row.get(0) instanceof Float value ? (Object) (value + 0f) : Model.canonical(row.get(0)));
                Map<List<Object>, Long> counts =
                        rows.stream().collect(Collectors.groupingBy(key, Collectors.counting()));
                Frame frame = Frame.from(f.rig.tables(schema, rows, 25));
                assertSameRows(
                        f.rows(frame.repartition(3, "x").groupBy("x").aggregate(Aggregate.count())),
                        counts.entrySet().stream()
                                .map(entry -> row(entry.getKey().get(0), entry.getValue()))
                                .toList(),
                        "groups of " + type);
                assertThat(f.rows(frame.join(frame, JoinType.INNER, JoinOn.on("x"))))
                        .as("pairs of %s", type)
                        .hasSize(rows.stream()
                                .filter(row -> row.get(0) != null)
                                .mapToInt(row -> counts.get(key.apply(row)).intValue())
                                .sum());
                Frame first = frame.top(1, col("x").asc())
                        .select(col("x").eq(frame.aggregate(Aggregate.min("x")).scalar()));
                assertThat(f.rows(first))
                        .as("least of %s", type)
                        .containsExactly(row(type instanceof ArrowType.Null ? null : true));
            }
        }
    }

    @OnBothBackends
    void anyTypeIsCarriedThroughJoinsSortsAndPartitions(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 8 * TINY, backend -> backend)) {
            for (int seed = 0; seed < 15; seed++) {
                NumberedRows numbered = NumberedRows.of(seed, 200);
                Schema schema = numbered.schema();
                List<List<Object>> rows = numbered.rows();
                Frame joined = f.numbers(300, 100)
                        .join(
                                Frame.from(f.rig.tables(schema, rows, 30)).repartition(4, "n"),
                                JoinType.LEFT,
                                JoinOn.on("n"))
                        .sort(col("n").asc());
                List<Object> nulls = Collections.nCopies(schema.getFields().size() - 1, null);
                assertThat(f.rows(joined))
                        .as("%s", schema)
                        .isEqualTo(IntStream.range(0, 300)
                                .mapToObj(i -> i < 200 ? rows.get(i) : Model.beside(row((long) i), nulls))
                                .toList());
            }
        }
    }
}
