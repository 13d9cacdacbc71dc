package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.min;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;

/** Compares pipelines with plain Java, on tables that are large enough for the GPU to take each of its ways to group and to probe. */
class FusedPipelineTest {
    private static final Expr N = col("n");
    private static final long SCATTER = 7919;

    private static int rows(BackendKind kind) {
        return kind == BackendKind.GPU ? 600_001 : 3_001;
    }

    /** So many different keys, this far apart and around zero, and a null in every eleventh row. */
    private record Keys(long count, long apart, boolean asText) {
        Expr expr(Expr n) {
            Expr number = when(
                    n.mod(11).eq(0),
                    null,
                    n.times(SCATTER).mod(count).minus(count / 2).times(apart));
            return asText ? number.cast(Fields.STRING) : number;
        }

        Object of(long n) {
            long number = (n * SCATTER % count - count / 2) * apart;
            return n % 11 == 0 ? null : asText ? (Object) String.valueOf(number) : number;
        }
    }

    /** Dense, sparse and text keys, for each of these counts. */
    private static List<Keys> keys(long... counts) {
        return LongStream.of(counts)
                .boxed()
                .flatMap(count -> Stream.of(
                        new Keys(count, 1, false),
                        new Keys(count, 1_000_000_007, false),
                        new Keys(count, 1_000_003, true)))
                .toList();
    }

    private static void assertSameRows(List<List<Object>> actual, List<List<Object>> expected, Object what) {
        Map<List<Object>, Integer> surplus = new HashMap<>();
        actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        assertThat(surplus.entrySet().stream()
                        .filter(entry -> entry.getValue() != 0)
                        .limit(5))
                .as("surplus rows of %s", what)
                .isEmpty();
    }

    @OnBothBackends
    void fewAndManyGroupsMatchPlainJava(BackendKind kind) {
        int rows = rows(kind);
        // Sums of these carry into their upper word in both directions, and those of some groups are zero.
        long unit = Long.MAX_VALUE / rows;
        Expr value = when(N.mod(3).eq(0), null, N.mod(5).minus(2));
        try (Fixture f = Fixture.open(kind)) {
            for (Keys keys : keys(1, 5, 300, rows / 100, rows / 2)) {
                Frame groups = f.numbers(rows, rows)
                        .filter(N.mod(7).ne(0))
                        .groupBy(keys.expr(N).as("k"))
                        .aggregate(
                                count(),
                                sum(value),
                                min(value),
                                max(N),
                                sum(value.times(0.5)),
                                sum(N.minus(rows / 2).times(unit).cast(Types.decimal(19, 0))));
                Map<Optional<Object>, List<Long>> expected = LongStream.range(0, rows)
                        .filter(n -> n % 7 != 0)
                        .boxed()
                        .collect(Collectors.groupingBy(n -> Optional.ofNullable(keys.of(n))));
                assertSameRows(
                        f.rows(groups),
                        expected.entrySet().stream()
                                .map(group -> {
                                    List<Long> all = group.getValue();
                                    LongSummaryStatistics values = all.stream()
                                            .filter(n -> n % 3 != 0)
                                            .mapToLong(n -> n % 5 - 2)
                                            .summaryStatistics();
                                    boolean none = values.getCount() == 0;
                                    return row(
                                            group.getKey().orElse(null),
                                            (long) all.size(),
                                            none ? null : values.getSum(),
                                            none ? null : values.getMin(),
                                            Collections.max(all),
                                            none ? null : values.getSum() * 0.5,
                                            BigDecimal.valueOf(all.stream()
                                                            .mapToLong(n -> n - rows / 2)
                                                            .sum())
                                                    .multiply(BigDecimal.valueOf(unit)));
                                })
                                .toList(),
                        keys);
            }
        }
    }

    @Test
    void millionsOfGroupsAreEachCountedOnce() {
        int rows = 20_000_000;
        try (Fixture f = new Fixture(Rig.open(BackendKind.GPU, builder -> builder.deviceMemory(8L << 30)))) {
            for (long count : List.of(1_000_000L, 5_000_000L)) {
                Frame sizes = f.numbers(rows, rows)
                        .groupBy(N.mod(count).times(1_000_003).as("k"))
                        .aggregate(count().as("size"))
                        .aggregate(count(), min("size"), max("size"));
                assertThat(f.rows(sizes)).containsExactly(row(count, rows / count, rows / count));
            }
        }
    }

    @OnBothBackends
    void everyKindOfJoinMatchesPlainJava(BackendKind kind) {
        int rows = rows(kind) / 10;
        try (Fixture f = Fixture.open(kind)) {
            // The right side has each key once, a few times, or more often than one thread would try.
            for (Keys keys : keys(rows / 2, 100, 4)) {
                int rightRows = keys.count == 4 ? 400 : 300;
                Keys leftKeys = new Keys(keys.count == 4 ? 200 : keys.count * 2, keys.apart, keys.asText);
                Frame left = f.numbers(rows, rows).with(leftKeys.expr(N).as("k"));
                Frame right = f.numbers(rightRows, rightRows)
                        .select(N.as("m"), keys.expr(N).as("j"));
                Map<Object, List<Long>> byKey = LongStream.range(0, rightRows)
                        .filter(m -> keys.of(m) != null)
                        .boxed()
                        .collect(Collectors.groupingBy(keys::of));
                for (boolean conditional : List.of(false, true)) {
                    JoinOn on = conditional
                            ? JoinOn.on("k", "j")
                                    .where(N.cast(ArrowTypes.FLOAT64).lt(col("m").times(100.0)))
                            : JoinOn.on("k", "j");
                    List<List<Object>> pairs = LongStream.range(0, rows)
                            .boxed()
                            .flatMap(n -> byKey.getOrDefault(leftKeys.of(n), List.of()).stream()
                                    .filter(m -> !conditional || n < 100 * m)
                                    .map(m -> row(n, m)))
                            .toList();
                    assertJoins(f, left, right, on, pairs, rows, rightRows, keys + " " + conditional);
                }
            }
        }
    }

    private static void assertJoins(
            Fixture f,
            Frame left,
            Frame right,
            JoinOn on,
            List<List<Object>> pairs,
            int leftRows,
            int rightRows,
            String what) {
        Set<Object> lefts = pairs.stream().map(pair -> pair.get(0)).collect(Collectors.toSet());
        Set<Object> rights = pairs.stream().map(pair -> pair.get(1)).collect(Collectors.toSet());
        List<Long> alone = LongStream.range(0, leftRows)
                .boxed()
                .filter(n -> !lefts.contains(n))
                .toList();
        List<List<Object>> leftOuter =
                Lists.concat(pairs, alone.stream().map(n -> row(n, null)).toList());
        List<List<Object>> rightAlone = LongStream.range(0, rightRows)
                .boxed()
                .filter(m -> !rights.contains(m))
                .map(m -> row(null, m))
                .toList();
        assertThat(pairs).as(what).isNotEmpty();
        assertSameRows(f.rows(left.join(right, JoinType.INNER, on).select("n", "m")), pairs, "inner " + what);
        assertSameRows(f.rows(left.join(right, JoinType.LEFT, on).select("n", "m")), leftOuter, "left " + what);
        assertSameRows(
                f.rows(left.join(right, JoinType.FULL, on).select("n", "m")),
                Lists.concat(leftOuter, rightAlone),
                "full " + what);
        assertSameRows(
                f.rows(left.join(right, JoinType.SEMI, on).select("n")),
                lefts.stream().map(n -> row(n)).toList(),
                "semi " + what);
        assertSameRows(
                f.rows(left.join(right, JoinType.ANTI, on).select("n")),
                alone.stream().map(n -> row(n)).toList(),
                "anti " + what);
    }

    @OnBothBackends
    void aFilterKeepsTheOrderOfFewAndOfMostRows(BackendKind kind) {
        int rows = rows(kind);
        try (Fixture f = Fixture.open(kind)) {
            for (long kept : List.of(1, 500, 999, 1000)) {
                assertThat(f.values(
                                f.numbers(rows, rows)
                                        .filter(N.times(SCATTER).mod(1000).lt(kept)),
                                N.plus(1)))
                        .isEqualTo(LongStream.range(0, rows)
                                .filter(n -> n * SCATTER % 1000 < kept)
                                .mapToObj(n -> n + 1)
                                .toList());
            }
        }
    }

    @OnBothBackends
    void aValueFailsForTheRowsThatReachItAndForNoOthers(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame numbers = f.numbers(1000, 1000);
            Expr quotient = Expr.lit(1000).div(N.minus(500)).as("q");
            assertThat(f.rows(numbers.filter(N.ne(500))
                            .with(quotient)
                            .filter(col("q").gt(499))
                            .aggregate(count())))
                    .containsExactly(row(2L));
            assertThatThrownBy(() -> f.rows(numbers.filter(N.gt(3))
                            .with(quotient)
                            .filter(col("q").gt(499))
                            .aggregate(count())))
                    .hasMessageContaining("Division by zero in");
            assertThatThrownBy(() -> f.rows(numbers.filter(N.gt(3)).select(N.cast(new ArrowType.Int(8, true)))))
                    .hasMessageContaining("128 does not fit");
        }
    }

    @OnBothBackends
    void theProfileHasTheRowsOfEachOperatorAndSaysWhichWereFused(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame even = f.numbers(50, 50).select(N.times(2).as("m"));
            f.rows(f.numbers(1000, 250)
                    .filter(N.lt(70))
                    .join(even, JoinType.INNER, JoinOn.on("n", "m"))
                    .aggregate(sum(N.plus(col("m")))));
            assertThat(f.profile().operators())
                    .filteredOn(entry -> entry.description().startsWith("Filter (n <")
                            || entry.description().startsWith("Join"))
                    .extracting(Profile.Entry::rowCount)
                    .containsExactly(35L, 70L);
            assertThat(f.profile().operators())
                    .filteredOn(entry -> entry.description().startsWith("Join"))
                    .extracting(Profile.Entry::isFused)
                    .containsExactly(kind == BackendKind.GPU);
        }
    }

    @OnBothBackends
    void aProjectionKeepsTablesWholeHoweverLargeTheyAre(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 1 << 20, backend -> backend)) {
            Frame rebatched = f.numbers(40_000, 1_000).rebatch(20_000);
            for (Frame frame : List.of(rebatched, rebatched.with(N.plus(1).as("m")))) {
                assertThat(frame.toFlux(f.rig.gpu)
                                .map(table -> f.rig.rows(table).size())
                                .collectList()
                                .block())
                        .containsExactly(20_000, 20_000);
            }
        }
    }

    @OnBothBackends
    void manyColumnsOfBothSidesPassAFilterAndAnOuterJoin(BackendKind kind) {
        Function<String, Expr[]> columns = prefix -> IntStream.range(0, 30)
                .mapToObj(i -> when(N.mod(7).eq(i), null, N.plus(i)).as(prefix + i))
                .toArray(Expr[]::new);
        LongFunction<List<Object>> values = n -> LongStream.range(0, 30)
                .<Object>mapToObj(i -> n % 7 == i ? null : n + i)
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            Frame left = f.numbers(300, 300)
                    .with(columns.apply("l"))
                    .rebatch(300)
                    .filter(col("l29").mod(2).eq(1));
            Frame right = f.numbers(100, 100).with(columns.apply("r"));
            assertSameRows(
                    f.rows(left.join(right, JoinType.LEFT, JoinOn.on("n"))),
                    LongStream.range(0, 150)
                            .map(half -> 2 * half)
                            .mapToObj(n -> Lists.concat(
                                    Lists.concat(row(n), values.apply(n)),
                                    n < 100 ? values.apply(n) : Collections.nCopies(30, null)))
                            .toList(),
                    "the join");
        }
    }
}
