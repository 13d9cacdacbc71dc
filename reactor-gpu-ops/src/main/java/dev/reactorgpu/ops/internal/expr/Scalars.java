package dev.reactorgpu.ops.internal.expr;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What each operation gives for single values. The CPU backend and the folding of constants use it, and the GPU's
 * generated code must agree with it.
 *
 * <p>A value is a {@code Boolean}, a {@code Double}, a {@code BigDecimal} of its type's scale, a {@code String} (with
 * one character for each byte if it is binary), or else a {@code Long} of the stored integer.
 */
public final class Scalars {

    private Scalars() {}

    /** An operation on arguments that are not null. */
    public interface Strict {
        @Nullable
        Object apply(Object[] arguments);
    }

    /** The order of all comparisons and sorts: NaN equals itself and is the largest, and -0.0 equals 0.0. */
    public static int compare(Object left, Object right) {
        if (left instanceof Long value) {
            return value.compareTo((Long) right);
        } else if (left instanceof BigDecimal value) {
            return value.compareTo((BigDecimal) right);
        } else if (left instanceof Double value) {
            return Double.compare(value + 0.0, (Double) right + 0.0);
        } else if (left instanceof Boolean value) {
            return value.compareTo((Boolean) right);
        }
        return compareCodePoints((String) left, (String) right);
    }

    private static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    /** Returns null for an operation that has its own rule for nulls, or that works on nested values. */
    public static @Nullable Strict strict(Term.Call call) {
        return switch (call.op()) {
            case AND, OR, IF, COALESCE, IS_NULL, FIELD, LIST_LENGTH -> null;
            case IN -> {
                Object[] values = IntStream.range(1, call.arguments().size())
                        .mapToObj(call::constant)
                        .toArray();
                yield a -> Arrays.binarySearch(values, a[0], Scalars::compare) >= 0;
            }
            case NOT -> a -> !(Boolean) a[0];
            case EQUAL -> a -> compare(a[0], a[1]) == 0;
            case LESS -> a -> compare(a[0], a[1]) < 0;
            case LESS_OR_EQUAL -> a -> compare(a[0], a[1]) <= 0;
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER, NEGATE, ABS ->
                call.type().isExact() ? exact(call) : floating(call.op());
            case SQRT, ROUND, FLOOR, CEIL, CANONICAL -> floating(call.op());
            case CAST -> Conversions.cast(call);
            case RETYPE -> a -> Conversions.fromStored(Conversions.exact(a[0]).unscaledValue(), call.type());
            case FLOAT_ORDER ->
                call.type().isExact()
                        ? a -> flipNegative(Double.doubleToLongBits((Double) a[0]))
                        : a -> Double.longBitsToDouble(flipNegative((Long) a[0]));
            case YEAR -> a -> (long) date(a[0]).getYear();
            case MONTH -> a -> (long) date(a[0]).getMonthValue();
            case DAY -> a -> (long) date(a[0]).getDayOfMonth();
            case PLUS_MONTHS ->
                a -> {
                    long days = date(a[0]).plusMonths((Long) a[1]).toEpochDay();
                    if (days != (int) days) {
                        throw Fault.OVERFLOW.in(call);
                    }
                    return days;
                };
            case LENGTH -> a -> ((String) a[0]).codePoints().count();
            case SUBSTRING ->
                a -> {
                    int[] points = ((String) a[0])
                            .codePoints()
                            .skip((Long) a[1] - 1)
                            .limit((Long) a[2])
                            .toArray();
                    return new String(points, 0, points.length);
                };
            case TRIM -> a -> trim((String) a[0]);
            case UPPER -> a -> ((String) a[0]).toUpperCase(Locale.ROOT);
            case LOWER -> a -> lower((String) a[0]);
            case CONCAT -> a -> Arrays.stream(a).map(String.class::cast).collect(Collectors.joining());
            case LIKE -> {
                LikePattern pattern = new LikePattern((String) call.constant(1));
                yield a -> pattern.matches((String) a[0]);
            }
            case REPLACE -> a -> ((String) a[0]).replace((String) a[1], (String) a[2]);
            case MATCHES -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                yield a -> pattern.matcher((String) a[0]).find();
            }
            case EXTRACT -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                yield a -> {
                    Matcher match = pattern.matcher((String) a[0]);
                    return match.find() ? match.group(1) : null;
                };
            }
            case REPLACE_MATCHES -> {
                Pattern pattern = Patterns.compile((String) call.constant(1));
                String replacement = Matcher.quoteReplacement((String) call.constant(2));
                yield a -> pattern.matcher((String) a[0]).replaceAll(replacement);
            }
        };
    }

    private static String trim(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && text.charAt(from) == ' ') {
            from++;
        }
        while (from < to && text.charAt(to - 1) == ' ') {
            to--;
        }
        return text.substring(from, to);
    }

    /** As in cuDF, a letter's neighbours do not matter. In Java they do for the last sigma of a word. */
    private static String lower(String text) {
        return text.replace('Σ', 'σ').toLowerCase(Locale.ROOT);
    }

    private static long flipNegative(long bits) {
        return bits ^ ((bits >> 63) & Long.MAX_VALUE);
    }

    private static LocalDate date(Object days) {
        return LocalDate.ofEpochDay((Long) days);
    }

    private static Strict floating(Op op) {
        DoubleBinaryOperator function = switch (op) {
            case ADD -> Double::sum;
            case SUBTRACT -> (x, y) -> x - y;
            case MULTIPLY -> (x, y) -> x * y;
            case DIVIDE -> (x, y) -> x / y;
            case REMAINDER -> (x, y) -> x % y;
            case NEGATE -> (x, y) -> -x;
            case ABS -> (x, y) -> Math.abs(x);
            case SQRT -> (x, y) -> Math.sqrt(x);
            case ROUND -> (x, y) -> round(x);
            case FLOOR -> (x, y) -> Math.floor(x);
            case CEIL -> (x, y) -> Math.ceil(x);
            default -> (x, y) -> Double.isNaN(x) ? Double.NaN : x + 0.0;
        };
        return a -> function.applyAsDouble((Double) a[0], (Double) a[a.length - 1]);
    }

    static double round(double value) {
        double whole = Math.floor(Math.abs(value));
        return Math.copySign(Math.abs(value) - whole >= 0.5 ? whole + 1 : whole, value);
    }

    private static Strict exact(Term.Call call) {
        int scale = call.type().scale();
        BinaryOperator<BigDecimal> function = switch (call.op()) {
            case ADD -> BigDecimal::add;
            case SUBTRACT -> BigDecimal::subtract;
            case MULTIPLY -> BigDecimal::multiply;
            case DIVIDE -> (x, y) -> x.divide(divisor(y, call), scale, RoundingMode.HALF_UP);
            case QUOTIENT -> (x, y) -> x.divide(divisor(y, call), 0, RoundingMode.DOWN);
            case REMAINDER ->
                (x, y) -> x.subtract(
                        x.divide(divisor(y, call), 0, RoundingMode.DOWN).multiply(y));
            case NEGATE -> (x, y) -> x.negate();
            default -> (x, y) -> x.abs();
        };
        Function<BigDecimal, Object> fit = Conversions.fitting(call);
        return a -> fit.apply(function.apply(Conversions.exact(a[0]), Conversions.exact(a[a.length - 1])));
    }

    private static BigDecimal divisor(BigDecimal value, Term.Call call) {
        if (value.signum() == 0) {
            throw Fault.DIVISION_BY_ZERO.in(call);
        }
        return value;
    }
}
