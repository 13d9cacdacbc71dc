package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.OnBothBackends;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Exact arithmetic against {@link BigDecimal}, over the edges of each type: the right value, or else an error. */
class ArithmeticPropertyTest {
    private static final int ROWS = 300;
    private static final int FAILURES_TRIED = 3;
    private static final Expr A = col("a");
    private static final Expr B = col("b");
    private static final List<ArrowType> TYPES = List.of(
            new ArrowType.Int(8, true),
            new ArrowType.Int(32, false),
            INT64,
            new ArrowType.Int(64, false),
            Types.decimal(9, 3),
            Types.decimal(18, 0),
            Types.decimal(19, 19),
            Types.decimal(38, 0),
            Types.decimal(38, 10));

    /** The model throws {@link ArithmeticException} where there is no value. */
    private record Case(Expr value, BiFunction<BigDecimal, BigDecimal, Object> model) {}

    private static int scale(ArrowType type) {
        return type instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
    }

    private static BigInteger bound(ArrowType type, int sign) {
        if (type instanceof ArrowType.Int integer) {
            BigInteger size = BigInteger.TWO.pow(integer.getBitWidth() - (integer.getIsSigned() ? 1 : 0));
            return sign > 0 ? size.subtract(BigInteger.ONE) : integer.getIsSigned() ? size.negate() : BigInteger.ZERO;
        }
        return BigInteger.TEN
                .pow(((ArrowType.Decimal) type).getPrecision())
                .subtract(BigInteger.ONE)
                .multiply(BigInteger.valueOf(sign));
    }

    private static BigDecimal random(ArrowType type, Random random) {
        BigInteger value = switch (random.nextInt(5)) {
            case 0 -> bound(type, random.nextBoolean() ? 1 : -1);
            case 1 -> BigInteger.valueOf(random.nextInt(4) - 1);
            case 2 ->
                BigInteger.TEN.pow(random.nextInt(38)).multiply(BigInteger.valueOf(random.nextBoolean() ? 5 : -1));
            default ->
                new BigInteger(1 + random.nextInt(bound(type, 1).bitLength()), random)
                        .multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1));
        };
        return new BigDecimal(value.max(bound(type, -1)).min(bound(type, 1)), scale(type));
    }

    /** The value as a column of the type holds it. */
    private static Object stored(BigDecimal value, ArrowType type) {
        BigDecimal rounded = value.setScale(scale(type), RoundingMode.HALF_UP);
        if (rounded.unscaledValue().compareTo(bound(type, 1)) > 0
                || rounded.unscaledValue().compareTo(bound(type, -1)) < 0) {
            throw new ArithmeticException();
        }
        if (type instanceof ArrowType.Int integer) {
            return rounded.longValue() << (64 - integer.getBitWidth()) >> (64 - integer.getBitWidth());
        }
        return rounded;
    }

    private static List<Case> cases(ArrowType left, ArrowType right) {
        boolean whole = Stream.of(left, right)
                .allMatch(
                        type -> type instanceof ArrowType.Int && bound(type, 1).bitLength() < 64);
        int common = Math.max(scale(left), scale(right));
        IntFunction<ArrowType> result = places -> whole ? INT64 : Types.decimal(38, places);
        UnaryOperator<BigDecimal> operand = value -> whole ? value : (BigDecimal) stored(value, result.apply(common));
        List<Case> cases = new ArrayList<>(List.of(
                new Case(A.plus(B), (a, b) -> stored(operand.apply(a).add(operand.apply(b)), result.apply(common))),
                new Case(
                        A.minus(B),
                        (a, b) -> stored(operand.apply(a).subtract(operand.apply(b)), result.apply(common))),
                new Case(
                        A.mod(B), (a, b) -> stored(operand.apply(a).remainder(operand.apply(b)), result.apply(common))),
                new Case(A.times(B), (a, b) -> stored(a.multiply(b), result.apply(scale(left) + scale(right)))),
                new Case(
                        A.div(B),
                        (a, b) -> stored(
                                whole
                                        ? a.divide(b, 0, RoundingMode.DOWN)
                                        : a.divide(b, common + 6, RoundingMode.HALF_UP),
                                result.apply(common + 6))),
                new Case(A.lt(B), (a, b) -> a.compareTo(b) < 0),
                new Case(A.eq(B), (a, b) -> a.compareTo(b) == 0),
                new Case(A.cast(STRING), (a, b) -> a.toPlainString()),
                new Case(A.cast(FLOAT64), (a, b) -> asDouble(a))));
        if (!right.equals(new ArrowType.Int(64, false))) {
            cases.add(new Case(A.cast(right), (a, b) -> stored(a, right)));
            cases.add(new Case(A.cast(STRING).cast(right), (a, b) -> stored(a, right)));
            cases.add(new Case(
                    A.cast(FLOAT64).cast(right),
                    (a, b) -> stored(
                            new BigDecimal(asDouble(a) * Double.parseDouble("1e" + scale(right)))
                                    .movePointLeft(scale(right)),
                            right)));
        }
        return cases;
    }

    private static double asDouble(BigDecimal value) {
        return value.unscaledValue().doubleValue() / Double.parseDouble("1e" + value.scale());
    }

    @OnBothBackends
    void givesTheRightValueOrAnError(BackendKind kind) {
        int failures = 0;
        try (Fixture f = Fixture.open(kind)) {
            for (int i = 0; i < TYPES.size(); i++) {
                for (int step : new int[] {0, 2, 5}) {
                    failures +=
                            check(f, TYPES.get(i), TYPES.get((i + step) % TYPES.size()), new Random(10L * i + step));
                }
            }
        }
        assertThat(failures).as("errors that were provoked").isGreaterThan(100);
    }

    /** Each case is computed only in the rows whose bit in the column "on" is set, so one plan serves for all checks. */
    private static int check(Fixture f, ArrowType left, ArrowType right, Random random) {
        List<Case> cases = cases(left, right);
        Schema schema = schema(field("a", left), field("b", right), field("on", STRING));
        Expr[] guarded = IntStream.range(0, cases.size())
                .mapToObj(i -> when(col("on").substring(i + 1, 1).eq("y"), cases.get(i).value, null))
                .toArray(Expr[]::new);
        List<List<Object>> input = new ArrayList<>();
        List<List<Object>> expected = new ArrayList<>();
        int[] tried = new int[cases.size()];
        for (int row = 0; row < ROWS; row++) {
            BigDecimal a = random(left, random);
            BigDecimal b = random(right, random);
            StringBuilder on = new StringBuilder();
            List<Object> results = new ArrayList<>();
            for (int i = 0; i < cases.size(); i++) {
                try {
                    results.add(cases.get(i).model.apply(a, b));
                    on.append('y');
                } catch (ArithmeticException e) {
                    results.add(null);
                    on.append('n');
                    if (tried[i] < FAILURES_TRIED) {
                        tried[i]++;
                        Frame one =
                                f.frame(schema, List.of(row(stored(a, left), stored(b, right), "n".repeat(i) + "y")));
                        assertThatThrownBy(
                                        () -> f.rows(one.select(guarded)),
                                        "%s of %s and %s in %s",
                                        cases.get(i).value,
                                        a,
                                        b,
                                        schema)
                                .hasMessageMatching("(Overflow|Division by zero) in .*");
                    }
                }
            }
            input.add(row(stored(a, left), stored(b, right), on.toString()));
            expected.add(results);
        }
        List<List<Object>> actual = f.rows(f.frame(schema, input).select(guarded));
        for (int row = 0; row < ROWS; row++) {
            assertThat(actual.get(row)).as("%s in %s", input.get(row), schema).isEqualTo(expected.get(row));
        }
        return IntStream.of(tried).sum();
    }
}
