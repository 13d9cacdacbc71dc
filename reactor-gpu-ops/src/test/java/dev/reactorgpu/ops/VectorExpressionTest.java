package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.FLOAT16;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class VectorExpressionTest {
    private static final Expr A = col("a");
    private static final Expr B = col("b");
    private static final Expr N = col("n");
    private static final List<ArrowType> FLOATS = List.of(FLOAT16, FLOAT32, FLOAT64);
    private static final int[] WIDTHS = {1, 3, 31, 32, 33, 127, 128, 129, 384};

    /** The columns "n", "a" and "b", from the values of "a" and "b" in turn. */
    private static Frame pairs(Fixture f, ArrowType a, ArrowType b, List<?>... vectors) {
        Schema schema = schema(field("n", INT64), listOf("a", a), listOf("b", b));
        List<List<Object>> rows = IntStream.range(0, vectors.length / 2)
                .mapToObj(i -> row((long) i, vectors[2 * i], vectors[2 * i + 1]))
                .toList();
        return Frame.from(f.rig.tables(schema, rows, 37), schema);
    }

    private static Frame vectors(Fixture f, ArrowType type, List<?>... vectors) {
        return f.frame(
                schema(listOf("a", type)),
                Stream.of(vectors).map(Collections::<Object>singletonList).toList());
    }

    private static List<Object> stored(ArrowType type, double... values) {
        return DoubleStream.of(values)
                .mapToObj(value -> type.equals(FLOAT16)
                        ? (Object) (long) Float16.toFloat16((float) value)
                        : type.equals(FLOAT32) ? (Object) (float) value : (Object) value)
                .toList();
    }

    private static double[] doubles(Object list) {
        return ((List<?>) list)
                .stream()
                        .mapToDouble(value -> value instanceof Long bits
                                ? Float16.toFloat(bits.shortValue())
                                : ((Number) value).doubleValue())
                        .toArray();
    }

    private static double[] gaussian(Random random, int width) {
        return DoubleStream.generate(random::nextGaussian).limit(width).toArray();
    }

    private static List<?>[] randomPairs(ArrowType a, ArrowType b, int count) {
        Random random = new Random(7);
        return IntStream.range(0, 2 * count)
                .mapToObj(i -> stored(i % 2 == 0 ? a : b, gaussian(random, WIDTHS[i / 2 % WIDTHS.length])))
                .toArray(List<?>[]::new);
    }

    private static Frame everyFunction(Frame frame, Object other) {
        return frame.select(A.dot(other), A.cosineSimilarity(other), A.l2Distance(other), A.norm(), A.normalize());
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }

    /** Checks a row of {@link #everyFunction}. */
    private static void assertMatchesModel(List<Object> actual, ArrowType type, double[] a, double[] b) {
        double norm = Math.sqrt(dot(a, a));
        double product = norm * Math.sqrt(dot(b, b));
        double[] difference =
                IntStream.range(0, a.length).mapToDouble(i -> a[i] - b[i]).toArray();
        double distance = Math.sqrt(dot(difference, difference));
        assertThat((Double) actual.get(0)).isCloseTo(dot(a, b), within(1e-13 * product));
        assertThat((Double) actual.get(1)).isCloseTo(dot(a, b) / product, within(1e-13));
        assertThat((Double) actual.get(2)).isCloseTo(distance, within(1e-13 * distance));
        assertThat((Double) actual.get(3)).isCloseTo(norm, within(1e-13 * norm));
        assertThat(doubles(actual.get(4)))
                .containsExactly(
                        DoubleStream.of(a).map(value -> value / norm).toArray(),
                        within(type.equals(FLOAT16) ? 3e-4 : type.equals(FLOAT32) ? 4e-8 : 1e-13));
    }

    @OnBothBackends
    void columnsOfAnyFloatTypesMatchAModel(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (ArrowType a : FLOATS) {
                for (ArrowType b : FLOATS) {
                    List<?>[] vectors = randomPairs(a, b, 45);
                    List<List<Object>> rows = f.rows(everyFunction(pairs(f, a, b, vectors), B));
                    assertThat(rows).hasSize(45);
                    for (int i = 0; i < rows.size(); i++) {
                        assertMatchesModel(rows.get(i), a, doubles(vectors[2 * i]), doubles(vectors[2 * i + 1]));
                    }
                }
            }
        }
    }

    @Test
    void bothBackendsGiveTheSameBits() {
        Rig.assumeGpu();
        List<List<List<Object>>> results = new ArrayList<>();
        for (BackendKind kind : List.of(BackendKind.CPU, BackendKind.GPU)) {
            try (Fixture f = Fixture.open(kind)) {
                results.add(FLOATS.stream()
                        .map(a -> pairs(f, a, FLOAT64, randomPairs(a, FLOAT64, 45)))
                        .flatMap(frame -> f.rows(everyFunction(frame, B)).stream())
                        .toList());
            }
        }
        assertThat(results.get(1)).isEqualTo(results.get(0));
    }

    @OnBothBackends
    void aWideLiteralMatchesAModelAndIsCopied(BackendKind kind) {
        Random random = new Random(3);
        List<Object> vector = stored(FLOAT32, gaussian(random, 4096));
        double[] query = doubles(stored(FLOAT32, gaussian(random, 4096)));
        double[] doubles = query.clone();
        float[] floats = new float[query.length];
        IntStream.range(0, query.length).forEach(i -> floats[i] = (float) query[i]);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = vectors(f, FLOAT32, vector, vector);
            List<Frame> plans = List.of(everyFunction(frame, doubles), everyFunction(frame, floats));
            Arrays.fill(doubles, 0);
            Arrays.fill(floats, 0);
            for (Frame plan : plans) {
                assertThat(f.rows(plan))
                        .hasSize(2)
                        .allSatisfy(row -> assertMatchesModel(row, FLOAT32, doubles(vector), query));
                assertThat(plan.explain().block()).contains(", and 4088 more]").hasSizeLessThan(3000);
            }
        }
    }

    @OnBothBackends
    void literalsThatLookAlikeStayApart(BackendKind kind) {
        double[] first = new double[20];
        double[] second = new double[20];
        first[19] = 1;
        second[19] = 2;
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = vectors(f, FLOAT64, stored(FLOAT64, second));
            assertThat(f.rows(frame.select(A.dot(first).as("x"), A.dot(second).as("y"))))
                    .containsExactly(row(2.0, 4.0));
        }
    }

    @OnBothBackends
    void aLiteralCanStandWhereverAVectorCan(BackendKind kind) {
        Expr query = lit(new float[] {0, 2});
        Expr zero = lit(new double[2]).normalize();
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = vectors(f, FLOAT32, row(3f, 4f), row(1f, 0f));
            assertThat(f.rows(frame.select(
                            query.normalize().dot(A),
                            query.dot(query),
                            A.dot(zero),
                            A.dot(lit(null)),
                            query.cast(FLOAT16),
                            zero,
                            lit(new float[0]))))
                    .containsExactly(
                            row(4.0, 4.0, null, null, stored(FLOAT16, 0, 2), null, row()),
                            row(0.0, 4.0, null, null, stored(FLOAT16, 0, 2), null, row()));
            assertThat(f.values(frame.with(query.as("b")), A.dot(B))).containsExactly(8.0, 0.0);
            assertThat(f.values(frame, A.dot(frame.limit(1).scalar()))).containsExactly(25.0, 3.0);
        }
    }

    @OnBothBackends
    void nullsGiveNullAndOnlyADirectionHasACosine(BackendKind kind) {
        List<Object> plain = row(3.0, 4.0);
        List<Object> unit = row(0.6, 0.8);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = vectors(
                    f,
                    FLOAT64,
                    null,
                    plain,
                    row(1.0, null),
                    row(0.0, -0.0),
                    row(NaN, 1.0),
                    row(POSITIVE_INFINITY, 1.0),
                    row(-3.0, -4.0));
            assertThat(f.rows(everyFunction(frame, new double[] {3, 4})))
                    .containsExactly(
                            row(null, null, null, null, null),
                            row(25.0, 1.0, 0.0, 5.0, unit),
                            row(null, null, null, null, null),
                            row(0.0, null, 5.0, 0.0, null),
                            row(NaN, null, NaN, NaN, null),
                            row(POSITIVE_INFINITY, null, POSITIVE_INFINITY, POSITIVE_INFINITY, null),
                            row(-25.0, -1.0, 10.0, 5.0, row(-0.6, -0.8)));
            Frame others = pairs(f, FLOAT64, FLOAT32, plain, null, plain, row(null, 1f), plain, row(0f, 0f));
            assertThat(f.rows(everyFunction(others, B)))
                    .containsExactly(
                            row(null, null, null, 5.0, unit),
                            row(null, null, null, 5.0, unit),
                            row(0.0, null, 5.0, 5.0, unit));
            assertThat(f.rows(everyFunction(vectors(f, FLOAT32, row(), null), new float[0])))
                    .containsExactly(row(0.0, null, 0.0, 0.0, null), row(null, null, null, null, null));
        }
    }

    @OnBothBackends
    void aNullElementAnywhereInALongVectorGivesNull(BackendKind kind) {
        List<?>[] vectors = IntStream.range(0, 140)
                .mapToObj(i -> IntStream.range(0, 70)
                        .mapToObj(at -> 2 * at == i ? null : (Object) 0.5f)
                        .toList())
                .toArray(List<?>[]::new);
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(vectors(f, FLOAT32, vectors)
                            .select(A.dot(A), A.normalize().size())))
                    .isEqualTo(IntStream.range(0, 140)
                            .mapToObj(i -> i % 2 == 0 ? row(null, null) : row(17.5, 70L))
                            .toList());
        }
    }

    @OnBothBackends
    void hugeAndTinyValuesNeitherOverflowNorVanish(BackendKind kind) {
        Map<ArrowType, List<Double>> units = Map.of(
                FLOAT16, List.of(0x1p13, 0x1p-24),
                FLOAT32, List.of(0x1p125, 0x1p-149),
                FLOAT64, List.of(0x1p1021, 0x1p400, 0x1p-520, 0x1p-1074));
        try (Fixture f = Fixture.open(kind)) {
            units.forEach((type, sizes) -> sizes.forEach(unit -> {
                Frame frame = pairs(f, type, type, stored(type, 3 * unit, 4 * unit), stored(type, 3 * unit, 0));
                List<Object> row = f.rows(everyFunction(frame, B)).get(0);
                assertThat((Double) row.get(1)).isCloseTo(0.6, within(1e-15));
                assertThat(row).isEqualTo(row(9 * unit * unit, row.get(1), 4 * unit, 5 * unit, stored(type, 0.6, 0.8)));
            }));
        }
    }

    private static Frame ragged(Fixture f) {
        return pairs(
                f,
                FLOAT32,
                FLOAT64,
                row(1f, 2f),
                row(3.0, 4.0),
                row(1f, 2f, 3f),
                row(1.0, 1.0, 1.0, 1.0, 1.0),
                null,
                row(1.0));
    }

    @OnBothBackends
    void differentWidthsAreAnErrorThatNamesBoth(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Map.of(
                            A.dot(B),
                            "dot(a, b): one vector has 3 elements and the other has 5.",
                            B.normalize().cosineSimilarity(A),
                            "cosineSimilarity(normalize(b), a): one vector has 5 elements and the other has 3.",
                            A.l2Distance(new float[] {0.1f, 2}),
                            "l2Distance(a, [0.1, 2.0]): one vector has 3 elements and the other has 2.",
                            lit(new float[0]).dot(new float[1]),
                            "dot([], [0.0]): one vector has 0 elements and the other has 1.")
                    .forEach((value, message) -> assertThatThrownBy(() -> f.values(ragged(f), value))
                            .isInstanceOf(GpuException.class)
                            .hasMessage("Different widths in " + message));
        }
    }

    @OnBothBackends
    void differentWidthsCountOnlyWhereTheValueIsNeeded(BackendKind kind) {
        Expr alike = A.size().eq(B.size());
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.values(ragged(f), when(alike, A.dot(B), -1.0))).containsExactly(11.0, -1.0, -1.0);
            assertThat(f.values(ragged(f).filter(N.ne(1)), A.dot(B))).containsExactly(11.0, null);
            assertThat(f.values(ragged(f).filter(A.dot(B).gt(0).and(alike)), N)).containsExactly(0L);
            assertThat(f.values(ragged(f).filter(alike).filter(A.dot(B).gt(0)), N))
                    .containsExactly(0L);
        }
    }

    @OnBothBackends
    void filteredSlicedAndEmptyInputsGiveTheSameRows(BackendKind kind) {
        List<?>[] vectors = randomPairs(FLOAT16, FLOAT32, 90);
        IntStream.range(0, 20).forEach(i -> vectors[7 * i] = null);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = pairs(f, FLOAT16, FLOAT32, vectors);
            List<List<Object>> all = f.rows(everyFunction(frame, B));
            assertThat(f.rows(everyFunction(frame.rebatch(11), B))).isEqualTo(all);
            assertThat(f.rows(everyFunction(frame.filter(N.ge(5)).limit(50), B)))
                    .isEqualTo(all.subList(5, 55));
            assertThat(f.rows(everyFunction(frame.filter(A.cosineSimilarity(B).gt(0)), B)))
                    .isNotEmpty()
                    .isEqualTo(all.stream()
                            .filter(row -> row.get(1) instanceof Double cosine && cosine > 0)
                            .toList());
            assertThat(f.values(frame.with(A.normalize().as("u")).sort(N.desc()), col("u")))
                    .isEqualTo(IntStream.range(0, 90)
                            .mapToObj(i -> all.get(89 - i).get(4))
                            .toList());
            assertThat(f.rows(everyFunction(frame.filter(N.lt(0)), B))).isEmpty();
            assertThat(f.rows(everyFunction(pairs(f, FLOAT16, FLOAT32), B))).isEmpty();
        }
    }

    @OnBothBackends
    void functionsNestAndReadFields(BackendKind kind) {
        Schema schema = schema(Types.struct("s", true, List.of(listOf("v", FLOAT32))));
        Expr unit = col("s").field("v").cast(FLOAT64).normalize();
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(schema, List.of(row((Object) null), row(row(row(3f, 4f))), row(row(row(0f, 0f)))));
            assertThat(f.rows(frame.select(unit, unit.dot(new double[] {0, 1}), unit.isNull())))
                    .containsExactly(row(null, null, true), row(row(0.6, 0.8), 0.8, false), row(null, null, true));
        }
    }

    @OnBothBackends
    void listsCastBetweenFloatTypesAndKeepTheirNulls(BackendKind kind) {
        double[] values = IntStream.range(0, 300).mapToDouble(i -> i / 4.0 - 9).toArray();
        try (Fixture f = Fixture.open(kind)) {
            for (ArrowType from : FLOATS) {
                Frame frame = vectors(
                        f,
                        from,
                        stored(from, values),
                        null,
                        row(),
                        row(null, stored(from, 2).get(0)));
                for (ArrowType to : FLOATS) {
                    assertThat(f.values(frame, A.cast(to)))
                            .containsExactly(
                                    stored(to, values),
                                    null,
                                    row(),
                                    row(null, stored(to, 2).get(0)));
                }
            }
            assertThat(f.values(vectors(f, FLOAT64, row(), null), A.cast(FLOAT32)))
                    .containsExactly(row(), null);
        }
    }

    @OnBothBackends
    void aNarrowingCastRoundsOnceToTheNearestEvenValue(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = vectors(
                    f, FLOAT64, row(1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 0x1.8p-24, -1e-30, 65_519.0, 65_520.0, NaN));
            assertThat(f.values(frame, A.cast(FLOAT16)))
                    .containsExactly(row(0x3c00L, 0x3c01L, 2L, -0x8000L, 0x7bffL, 0x7c00L, 0x7e00L));
            assertThat(f.values(vectors(f, FLOAT64, row(0.1, -1e300)), A.cast(FLOAT32)))
                    .containsExactly(row(0.1f, Float.NEGATIVE_INFINITY));
        }
    }

    @Test
    void onlyListsOfFloatsAreVectors() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = pairs(f, FLOAT32, INT32);
            Map.of(
                            A.dot(B), "dot(a, b): b is list<int32>, but a list of floats is needed",
                            N.norm(), "norm(n): n is int64, but a list of floats is needed",
                            A.dot("b"), "'b' is string, but a list of floats is needed",
                            A.sqrt(), "a is list<float32>, but a number is needed",
                            A.cast(INT32), "there is no cast from list<float32> to int32",
                            B.cast(FLOAT32), "there is no cast from list<int32> to float32")
                    .forEach((value, message) -> assertThatThrownBy(() -> f.values(frame, value))
                            .isInstanceOf(GpuException.class)
                            .hasMessageContaining(message));
        }
    }
}
