package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the functions of integers and decimals share: their types, and the range check on each backend. */
final class ExactNumbers {
    /** The places that a quotient of decimals has beyond those of its operands. */
    static final int EXTRA_PLACES = 6;

    private ExactNumbers() {}

    static ValueType common(Term left, Term right) {
        if (left.type().is(Kind.INTEGER) && right.type().is(Kind.INTEGER)) {
            for (int width = 1; width <= 8; width *= 2) {
                ValueType type = ValueType.integer(width);
                if (type.holds(left.type()) && type.holds(right.type())) {
                    return type;
                }
            }
        }
        int scale = Math.max(left.type().scale(), right.type().scale());
        return ValueType.decimal(Math.max(wholeDigits(left), wholeDigits(right)) + scale, scale);
    }

    /** An integer literal counts with the digits that it has, so that {@code 1 - discount} stays narrow. */
    static int wholeDigits(Term term) {
        if (Placeholder.is(term)) {
            return Placeholder.observe(List.of(term), value -> wholeDigits(value.get(0)));
        }
        return term instanceof Literal literal && literal.value() instanceof Long value
                ? BigDecimal.valueOf(value).precision()
                : term.type().precision() - term.type().scale();
    }

    /** The float nearest to a power of ten. */
    static double powerOfTen(int exponent) {
        return Double.parseDouble("1e" + exponent);
    }

    /** Rounds to the call's exact type, and fails if the value is out of its range. */
    static Function<BigDecimal, Object> fitting(Term.Call call) {
        Function<BigDecimal, @Nullable Object> fit = fittingOrNull(call);
        return value -> {
            Object fitted = fit.apply(value);
            if (fitted == null) {
                throw Fault.OVERFLOW.in(call);
            }
            return fitted;
        };
    }

    static Function<BigDecimal, @Nullable Object> fittingOrNull(Term.Call call) {
        ValueType type = call.type();
        BigDecimal smallest = type.smallest();
        BigDecimal largest = type.largest();
        int scale = type.scale();
        boolean checked = call.isChecked();
        return value -> {
            BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
            if (checked && (rounded.compareTo(smallest) < 0 || rounded.compareTo(largest) > 0)) {
                return null;
            }
            return type.is(Kind.DECIMAL) ? rounded : (Object) rounded.longValue();
        };
    }

    /** CUDA statements that make an {@code i128} the call's result, with the check of {@link #fitting}. */
    static String fitted(String value, Term.Call call) {
        return fitted(value, call, Fault.OVERFLOW);
    }

    static String fitted(String value, Term.Call call, Fault fault) {
        return call.isChecked()
                ? "{ i128 x = " + value + "; v#r = x; if (x < "
                        + wide(call.type().smallest().unscaledValue()) + " || x > "
                        + wide(call.type().largest().unscaledValue()) + ") #" + fault + " }"
                : "v#r = " + value + ";";
    }

    /** A CUDA expression for the digits of a value with so many more places, or fewer. */
    static String rescaled(String value, int places) {
        if (places == 0) {
            return "(i128) " + value;
        }
        String unit = wide(BigInteger.TEN.pow(Math.abs(places)));
        return places > 0 ? "scale_up(" + value + ", " + unit + ")" : "divide(" + value + ", " + unit + ", 0)";
    }

    private static String wide(BigInteger value) {
        return "wide(0x" + Long.toHexString(value.shiftRight(64).longValue()) + "ULL, 0x"
                + Long.toHexString(value.longValue()) + "ULL)";
    }
}
