package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.BOOL;
import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.FLOAT32;
import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT16;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.INT8;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

class CastTest {
    private static final Expr X = col("x");

    private static DuckDbComparison comparison(ArrowType type, Stream<?> values) {
        return new DuckDbComparison(
                schema(field("x", type)),
                values.map(Collections::<Object>singletonList).toList());
    }

    /** Powers of two and of ten, where the spacing or the spelling changes, with their neighbours, and random values. */
    private static DoubleStream awkwardDoubles() {
        Random random = new Random(4);
        return Stream.of(
                        DoubleStream.of(
                                Double.NaN,
                                Double.NEGATIVE_INFINITY,
                                -0.0,
                                Double.MAX_VALUE,
                                Double.parseDouble("2e23"),
                                0.3),
                        IntStream.range(0, 40).mapToDouble(i -> i * Double.MIN_VALUE),
                        IntStream.range(-100, 100).mapToDouble(i -> Math.scalb(1.0, i * Math.abs(i) / 10)),
                        IntStream.range(-25, 25)
                                .mapToDouble(i -> Double.parseDouble("1e" + i))
                                .flatMap(x -> DoubleStream.of(x, Math.nextUp(x), -Math.nextDown(x))),
                        random.ints(200, -100_000, 100_000).mapToDouble(cents -> cents / 100.0),
                        random.longs(600).mapToDouble(Double::longBitsToDouble).filter(Double::isFinite))
                .flatMapToDouble(values -> values);
    }

    @OnBothBackends
    void aFloatIsSpelledAsDuckDbDoesAndReadsBack(BackendKind kind) {
        comparison(FLOAT64, Stream.concat(awkwardDoubles().boxed(), Stream.of((Double) null)))
                .same(X.cast(STRING), "x::TEXT")
                .same(X.cast(STRING).cast(FLOAT64), "x")
                .same(X.cast(STRING).cast(FLOAT32), "x::TEXT::FLOAT")
                .check(kind);
        comparison(
                        FLOAT32,
                        Stream.of("0.1", "-1e-5", "1e15", "1e16", "123456789", "3.4028235e38", "1e-45", "NaN")
                                .map(Float::valueOf))
                .same(X.cast(STRING), "x::TEXT")
                .check(kind);
    }

    /** DuckDB is no oracle here, since it gives some float32 more digits than they need. */
    @OnBothBackends
    void aFloat32HasTheFewestDigitsThatGiveItBack(BackendKind kind) {
        List<Float> floats = Stream.of(
                        new Random(5).ints(3_000, 1, 0x7f800000),
                        IntStream.range(1, 100),
                        IntStream.range(1, 255).map(i -> i << 23))
                .flatMapToInt(bits -> bits)
                .mapToObj(Float::intBitsToFloat)
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.values(f.column(FLOAT32, floats.toArray()), X.cast(STRING)))
                    .map(text -> new BigDecimal((String) text).stripTrailingZeros())
                    .isEqualTo(floats.stream().map(CastTest::shortest).toList());
        }
    }

    private static BigDecimal shortest(float value) {
        return IntStream.rangeClosed(1, 9)
                .boxed()
                .flatMap(digits -> Stream.of(RoundingMode.HALF_EVEN, RoundingMode.UP, RoundingMode.DOWN)
                        .map(mode -> new BigDecimal(value).round(new MathContext(digits, mode))))
                .filter(digits -> Float.parseFloat(digits.toString()) == value)
                .findFirst()
                .orElseThrow()
                .stripTrailingZeros();
    }

    @OnBothBackends
    void textBecomesAFloatOrABooleanAsInDuckDb(BackendKind kind) {
        Stream<String> chosen = Stream.of(
                null,
                "",
                " ",
                "1",
                "0",
                "-0",
                "+1.5",
                ".5",
                "5.",
                ".",
                "-",
                "1e",
                "e5",
                "1E+2",
                "1e-400",
                "1e400",
                "1e39",
                "1e99999999999999999999",
                " 1.5\t\n",
                "1 5",
                "1,5",
                "0x10",
                "1d",
                "1f",
                "１",
                "٣",
                "1\u00a0",
                "inf",
                "-Infinity",
                "+INF",
                "infinit",
                "ınf",
                "NaN",
                "-nan",
                "nano",
                "true",
                "FALSE",
                "T",
                "f",
                "Yes",
                "no",
                "y",
                "N",
                "yeſ",
                " true",
                "on",
                "2",
                "\u0011",
                "9007199254740993",
                "9007199254740993." + "0".repeat(800) + "1",
                "2.4703282292062328e-324",
                "1.00000005960464477539062500001",
                "0." + "0".repeat(400) + "1e400");
        Random random = new Random(6);
        Stream<String> numerals = Stream.generate(
                        () -> random.nextLong() + "." + random.nextInt(1000) + "e" + random.nextInt(-345, 300))
                .limit(300);
        comparison(STRING, Stream.concat(chosen, numerals))
                .same(X.tryCast(FLOAT64), "try_cast(x AS DOUBLE)")
                .same(X.tryCast(FLOAT32), "try_cast(x AS FLOAT)")
                .same(X.tryCast(BOOL), "try_cast(x AS BOOLEAN)")
                .check(kind);
    }

    @OnBothBackends
    void tryCastAgreesWithDuckDb(BackendKind kind) {
        Schema schema = schema(field("x", INT64), field("d", decimal(38, 4)), field("f", FLOAT64), field("b", BOOL));
        ArrowType unsigned = new ArrowType.Int(64, false);
        new DuckDbComparison(schema, new RandomTables(7).rows(schema, 200))
                .same(X.tryCast(INT8), "try_cast(x AS TINYINT)")
                .same(X.tryCast(unsigned), "try_cast(x AS UBIGINT)")
                .same(X.tryCast(FLOAT64), "try_cast(x AS DOUBLE)")
                .same(X.cast(STRING).tryCast(INT32), "try_cast(x::TEXT AS INTEGER)")
                .same(col("d").tryCast(decimal(37, 4)), "try_cast(d AS DECIMAL(37, 4))")
                .same(col("f").tryCast(decimal(3, 2)), "try_cast(f AS DECIMAL(3, 2))")
                .same(col("b").tryCast(decimal(2, 2)), "CASE WHEN NOT b THEN 0 END")
                .check(kind);
        comparison(STRING, Stream.of("2024-02-29", "2023-02-29", "東京", "", null, "12", "1.5", "300"))
                .same(X.tryCast(DATE), "try_cast(x AS DATE)")
                .same(X.tryCast(INT8), "try_cast(x AS TINYINT)")
                .same(lit("a").tryCast(INT8), "try_cast('a' AS TINYINT)")
                .check(kind);
    }

    @OnBothBackends
    void tryCastKeepsTheFailureOfItsArgument(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Expr small = X.cast(INT32).tryCast(INT8);
            assertThat(f.values(f.column(STRING, "5", "300"), small)).containsExactly(5L, null);
            assertThatThrownBy(() -> f.values(f.column(STRING, "300", "five"), small))
                    .hasMessageStartingWith("Bad text in cast(x as int32): \"five\"");
        }
    }

    @OnBothBackends
    void aFailedCastQuotesTheFirstBadValueAndTheExpectedForm(BackendKind kind) {
        record Failure(ArrowType from, Object good, Object bad, ArrowType to, String message) {}
        String int8 = " does not fit int8, which holds -128 to 127.";
        List<Failure> failures = List.of(
                new Failure(
                        STRING,
                        "1",
                        "1½",
                        INT8,
                        "\"1½\" does not spell a value of int8. Expected digits with an optional sign and fraction, such as -12.5."),
                new Failure(
                        STRING,
                        "1",
                        "",
                        FLOAT64,
                        "\"\" does not spell a value of float64. Expected a number such as -12.5 or 1.5e-7, inf or nan."),
                new Failure(
                        STRING,
                        "1",
                        "on",
                        BOOL,
                        "\"on\" does not spell a value of bool. Expected true, false, t, f, yes, no, y, n, 1 or 0."),
                new Failure(
                        STRING,
                        "2024-04-03",
                        "03/04/2024",
                        DATE,
                        "\"03/04/2024\" does not spell a value of date. Expected yyyy-mm-dd."),
                new Failure(STRING, "1", "9".repeat(99), INT8, '"' + "9".repeat(80) + "\"..." + int8),
                new Failure(INT16, 1L, -129L, INT8, "-129" + int8),
                new Failure(new ArrowType.Int(32, false), 1L, -1L, INT8, "4294967295" + int8),
                new Failure(new ArrowType.Int(64, false), 1L, -1L, INT8, "18446744073709551615" + int8),
                new Failure(FLOAT32, 1f, 127.6f, INT8, "127.6" + int8),
                new Failure(FLOAT64, 1.0, Double.NaN, INT8, "nan" + int8),
                new Failure(
                        decimal(5, 2),
                        new BigDecimal("1.00"),
                        new BigDecimal("-99.95"),
                        decimal(3, 1),
                        "-99.95 does not fit decimal(3,1), which holds -99.9 to 99.9."),
                new Failure(
                        DATE,
                        0L,
                        LocalDate.of(12345, 6, 7).toEpochDay(),
                        STRING,
                        "+12345-06-07 does not fit a text with four digits for the year."));
        try (Fixture f = Fixture.open(kind)) {
            for (Failure failure : failures) {
                Expr cast = X.cast(failure.to);
                assertThatThrownBy(() -> f.values(f.column(failure.from, failure.good, null, failure.bad), cast))
                        .hasMessageEndingWith(" in " + cast + ": " + failure.message);
            }
            assertThatThrownBy(() -> f.values(
                            f.column(INT16, LongStream.range(0, 1000).boxed().toArray()), X.cast(INT8)))
                    .hasMessage("Overflow in cast(x as int8): 128" + int8);
        }
    }
}
