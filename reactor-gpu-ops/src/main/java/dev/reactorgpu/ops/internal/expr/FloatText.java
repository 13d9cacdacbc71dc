package dev.reactorgpu.ops.internal.expr;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;

/** Spells a float with the fewest digits that give it back, as DuckDB does: {@code 100.0}, {@code 1e+16}, {@code 1.5e-07}, {@code -inf}. */
public final class FloatText {
    private static final int LEAST_PLAIN_EXPONENT = -4;
    private static final int MOST_PLAIN_EXPONENT = 15;

    private FloatText() {}

    public static String of(double value, ValueType type) {
        if (Double.isNaN(value)) {
            return "nan";
        }
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        return sign + (Double.isInfinite(value) ? "inf" : spell(shortest(Math.abs(value), type.width() == 4)));
    }

    private static BigDecimal shortest(double size, boolean single) {
        BigDecimal digits =
                new BigDecimal(single ? NumberOutput.toString((float) size, true) : NumberOutput.toString(size, true));
        if (size < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL)) {
            // Java's form has at least two digits, as in 4.9E-324, even where one is enough.
            BigDecimal one = digits.round(new MathContext(1));
            if (size == (single ? one.floatValue() : one.doubleValue())) {
                return one.stripTrailingZeros();
            }
        }
        return digits.stripTrailingZeros();
    }

    private static String spell(BigDecimal size) {
        int exponent = size.precision() - size.scale() - 1;
        if (exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT) {
            return size.toPlainString() + (size.scale() > 0 ? "" : ".0");
        }
        return size.scaleByPowerOfTen(-exponent).toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }
}
