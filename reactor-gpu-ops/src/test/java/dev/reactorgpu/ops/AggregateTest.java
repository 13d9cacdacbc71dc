package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.approxCountDistinct;
import static dev.reactorgpu.ops.Aggregate.approxQuantile;
import static dev.reactorgpu.ops.Aggregate.collectList;
import static dev.reactorgpu.ops.Aggregate.collectText;
import static dev.reactorgpu.ops.Aggregate.correlation;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.covariance;
import static dev.reactorgpu.ops.Aggregate.first;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.median;
import static dev.reactorgpu.ops.Aggregate.quantile;
import static dev.reactorgpu.ops.Aggregate.quantileDiscrete;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** What DuckDB is no measure of: error bounds, values that it rounds, limits and refusals. */
class AggregateTest {
    private static final Expr N = col("n");

    @OnBothBackends
    void estimatesOfDistinctValuesHaveTheStatedError(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            // The groups have 1, 3, 5 and so on up to 599 values, and then 10,000 each.
            Expr group = Expr.when(
                    N.lt(90_000),
                    N.sqrt().floor().cast(Fields.INT64),
                    N.div(10_000).negate());
            Frame numbers = f.numbers(250_000, 50_000);
            List<List<Object>> groups =
                    f.rows(numbers.groupBy(group.as("group")).aggregate(count(), approxCountDistinct(N)));
            double[] errors = groups.stream()
                    .mapToDouble(row -> (Long) row.get(2) / (double) (Long) row.get(1) - 1)
                    .toArray();

            assertThat(groups)
                    .hasSize(316)
                    .allSatisfy(row -> assertThat((Long) row.get(2))
                            .isCloseTo((Long) row.get(1), within(1 + (Long) row.get(1) / 20)));
            assertThat(Math.sqrt(DoubleStream.of(errors)
                            .map(error -> error * error)
                            .average()
                            .orElseThrow()))
                    .isLessThan(0.0165);
            assertThat(DoubleStream.of(errors).average().orElseThrow()).isCloseTo(0, within(0.002));
            List<Object> whole = f.rows(numbers.aggregate(approxCountDistinct(N), approxCountDistinct(N.mod(20_000))))
                    .get(0);
            assertThat((Long) whole.get(0)).isCloseTo(250_000, within(12_500L));
            assertThat((Long) whole.get(1)).isCloseTo(20_000, within(1_000L));
            // Neither the backend, nor the tables, nor repetitions change an estimate.
            assertThat(f.rows(f.numbers(20_000, 1_000).aggregate(approxCountDistinct(N))))
                    .containsExactly(row(whole.get(1)));
            assertThat(whole).containsExactly(245_119L, 20_156L);
        }
    }

    @OnBothBackends
    void approximateQuantilesAreValuesWithinTheStatedError(BackendKind kind) {
        Random random = new Random(3);
        double[] values = IntStream.range(0, 4_000)
                .mapToDouble(i -> Math.scalb(
                        random.nextGaussian() + 1, i % 10 == 0 ? random.nextInt(-1074, 1020) : i % 10 == 1 ? -1065 : 0))
                .sorted()
                .toArray();
        try (Fixture f = Fixture.open(kind)) {
            List<Object> found = f.rows(f.column(
                                    Fields.FLOAT64,
                                    DoubleStream.of(values).boxed().toArray())
                            .aggregate(IntStream.rangeClosed(1, 20)
                                    .mapToObj(i -> approxQuantile("x", i / 20.0))
                                    .toArray(Aggregate[]::new)))
                    .get(0);
            List<Double> exact = IntStream.rangeClosed(1, 20)
                    .mapToObj(i -> values[200 * i - 1])
                    .toList();

            for (int i = 0; i < exact.size(); i++) {
                assertThat(values).contains((Double) found.get(i));
                assertThat((Double) found.get(i)).isCloseTo(exact.get(i), within(0.008 * Math.abs(exact.get(i))));
            }
            assertThat(found).isNotEqualTo(exact);
        }
    }

    @OnBothBackends
    void interpolationLosesNoDigitAndCannotOverflow(BackendKind kind) {
        BigDecimal widest = new BigDecimal("9".repeat(38));
        Aggregate[] calls = {median("x"), quantile("x", 0.1)};
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(Types.decimal(38, 0), widest, widest.negate())
                            .aggregate(calls)))
                    .containsExactly(row(BigDecimal.ZERO, new BigDecimal("-7" + "9".repeat(37))));
            assertThat(f.rows(f.column(
                                    new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC"),
                                    Long.MAX_VALUE,
                                    Long.MAX_VALUE - 5)
                            .aggregate(calls)))
                    .containsExactly(row(Long.MAX_VALUE - 2, Long.MAX_VALUE - 4));
            assertThat(f.rows(f.column(Fields.FLOAT64, Double.MAX_VALUE, -Double.MAX_VALUE)
                            .aggregate(median("x"))))
                    .containsExactly(row(0.0));
        }
    }

    @OnBothBackends
    void timesHaveRoundedMeansAndDurationsHaveSums(BackendKind kind) {
        ArrowType duration = new ArrowType.Duration(TimeUnit.MILLISECOND);
        try (Fixture f = Fixture.open(kind)) {
            Frame lengths = f.column(duration, -1L, null, -4L)
                    .aggregate(sum("x"), mean("x"), mean("x").filter(col("x").isNull()));
            Frame longest = f.column(duration, Long.MAX_VALUE, Long.MAX_VALUE - 3);

            assertThat(lengths.schema().block().getFields())
                    .extracting(Field::getType)
                    .containsOnly(duration);
            assertThat(f.rows(lengths)).containsExactly(row(-5L, -3L, null));
            assertThat(f.rows(longest.aggregate(mean("x")))).containsExactly(row(Long.MAX_VALUE - 1));
            assertThatThrownBy(() -> f.rows(longest.aggregate(sum("x")))).hasMessageContaining("Overflow in sum(x)");
            assertThat(f.rows(f.column(Fields.DATE, 0L, 1L).aggregate(mean("x"))))
                    .containsExactly(row(43_200_000_000L));
            assertThatThrownBy(() -> f.rows(f.column(Fields.MICROS, 0L).aggregate(sum("x"))))
                    .hasMessageContaining("a number is needed");
        }
    }

    @OnBothBackends
    void aLargeOffsetDoesNotCancelACovarianceAndAnOverflowIsNoNumber(BackendKind kind) {
        Expr x = N.plus(1e12);
        Expr y = N.times(-2).plus(1e12);
        try (Fixture f = Fixture.open(kind)) {
            List<Object> found = f.rows(f.numbers(1_000, 100)
                            .aggregate(
                                    covariance(x, y),
                                    correlation(x, y),
                                    correlation(N.times(1e200), y),
                                    covariance(x, y.div(N))))
                    .get(0);

            assertThat((Double) found.get(0)).isCloseTo(-1000 * 1001 / 6.0, within(1e-6));
            assertThat((Double) found.get(1)).isBetween(-1.0, -1 + 1e-12);
            assertThat(found.subList(2, 4)).containsOnly(Double.NaN);
        }
    }

    @OnBothBackends
    void severalSortKeysOfAnyTypeKeepTheirOrder(BackendKind kind) {
        List<Field> keys = RandomTables.SCALARS.stream()
                .filter(type -> ValueType.of(type).isComparable())
                .map(type -> Fields.field(type.toString(), type))
                .toList();
        Schema schema = new Schema(keys);
        try (Fixture f = Fixture.open(kind)) {
            Frame rows = f.frame(schema, new RandomTables(2).rows(schema, 60));
            List<Aggregate> packed = new ArrayList<>();
            List<Aggregate> plain = new ArrayList<>();
            for (Field field : keys) {
                Expr key = col(field.getName());
                packed.addAll(List.of(first(key, key.asc(), key.asc()), first(key, key.desc(), key.asc())));
                plain.addAll(List.of(Aggregate.min(key), Aggregate.max(key)));
            }

            assertThat(f.rows(rows.aggregate(packed.toArray(Aggregate[]::new))))
                    .isEqualTo(f.rows(rows.aggregate(plain.toArray(Aggregate[]::new))));
        }
    }

    @Test
    void everyTypeHasQuantilesAndCanBeCollected() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            for (ArrowType type : RandomTables.SCALARS) {
                Schema schema = Fields.schema(Fields.field("x", type));
                Frame rows = f.frame(schema, new RandomTables(2).rows(schema, 30));
                Frame values = rows.filter(col("x").isNotNull());

                assertThat(f.rows(rows.aggregate(collectList("x").as("x")).explode("x")))
                        .containsExactlyInAnyOrderElementsOf(f.rows(values));
                if (ValueType.of(type).isComparable()) {
                    Frame found = rows.aggregate(
                            Aggregate.min("x").as("min"),
                            quantileDiscrete("x", 0).as("least"),
                            median("x"),
                            approxQuantile("x", 0.5),
                            approxCountDistinct("x"));
                    assertThat(f.values(found, col("min").eq(col("least"))))
                            .as("%s", type)
                            .containsExactly(type instanceof ArrowType.Null ? null : Boolean.TRUE);
                    assertThat(f.rows(found)).hasSize(1);
                }
            }
        }
    }

    @OnBothBackends
    void oneGroupMayOutgrowTheDeviceUnlessItIsCollected(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 96 << 10, backend -> backend)) {
            Frame numbers = f.numbers(20_000, 500);
            Expr shuffled = N.times(7919).mod(20_000);

            assertThat(f.rows(numbers.aggregate(median(shuffled), quantileDiscrete(shuffled, 0.95), sum(N))))
                    .containsExactly(row(9_999.5, 18_999L, 199_990_000L));
            assertThat(f.strategy("Sort")).contains("external");
            assertThatThrownBy(() -> f.rows(
                            numbers.groupBy(N.gt(9).as("late"), Expr.lit("x").as("x"))
                                    .aggregate(collectList(N))))
                    .hasMessageContaining("collectList(n): the rows of the group [true, 'x'] take more than");
        }
    }

    @Test
    void quantilesOfOneColumnShareOnePassWithPlainAggregates() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            f.rows(f.numbers(100, 10)
                    .groupBy(N.mod(3).as("k"))
                    .aggregate(count(), median(N), quantile(N, 0.95).filter(N.gt(5)), sum(N)));
            List<String> steps = f.profile().operators().stream()
                    .map(Profile.Entry::description)
                    .toList();

            assertThat(steps).filteredOn(step -> step.startsWith("Sort")).hasSize(1);
            assertThat(steps).filteredOn(step -> step.startsWith("Aggregate")).hasSize(3);
        }
    }

    @Test
    void aColumnIsNamedByItsTextUnlessItHasAName() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.numbers(10, 10)
                    .aggregate(
                            count(),
                            count().filter(N.gt(1)),
                            sum(N).as("total").distinct().filter(N.gt(1)),
                            first(N, N.desc().nullsFirst()),
                            quantile(N, 0.5).distinct());

            assertThat(frame.schema().block().getFields())
                    .extracting(Field::getName)
                    .containsExactly(
                            "count",
                            "count().filter((n > 1))",
                            "total",
                            "first(n, n desc nulls first)",
                            "quantile(n, 0.5).distinct()");
        }
    }

    @Test
    void callsWithoutAMeaningAreRefusedByName() {
        assertThatThrownBy(() -> quantile(N, 95))
                .hasMessage("The fraction of quantile must be from 0 to 1, but it is 95.0.");
        assertThatThrownBy(() -> approxQuantile(N, Double.NaN))
                .hasMessageContaining("approxQuantile must be from 0 to 1");
        assertThatThrownBy(() -> first(N)).hasMessageContaining("first needs a sort key");
        assertThatThrownBy(() -> count().filter(N.gt(1)).distinct()).hasMessageContaining("count() has no value");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.frame(AggregateComparison.SCHEMA, List.of());
            Map.of(
                            quantile("s", 0.5), "s is string, which cannot be interpolated",
                            median("l"), "whose values cannot be compared",
                            approxCountDistinct("l"), "whose values cannot be compared",
                            sum("i").filter(col("s")), "s is string, but bool is needed",
                            collectList("l").distinct(), "which cannot be a key",
                            collectText("s", ",", col("id").asc()).distinct(),
                                    "distinct values can be sorted only by themselves")
                    .forEach((call, reason) -> assertThatThrownBy(() -> f.rows(frame.aggregate(call)))
                            .hasMessageContainingAll(call.toString(), reason));
            for (Aggregate call :
                    List.of(median("i"), approxCountDistinct("i"), collectList("i"), sum("i").distinct())) {
                assertThatThrownBy(() -> f.rows(frame.window(
                                Window.partitionBy("g").orderBy(col("id").asc()), WindowFunction.running(call))))
                        .hasMessageContainingAll(call.toString(), "can be a total");
            }
        }
    }
}
