package dev.reactorgpu.io.internal.cell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * A number in decimal notation: the integer of {@code count} digits from {@code first} on, times ten to the {@code exponent}.
 * The digits have no zero at either end, and a point may lie among them. {@code numerals.cu} has the device's.
 *
 * @param whole whether it is written without a point or an exponent
 * @param padded whether it begins with a plus or a needless zero, as codes and telephone numbers do
 */
record Numeral(byte[] text, int first, int count, long exponent, boolean negative, boolean whole, boolean padded) {
    private static final int MOST_DIGITS = 768;
    private static final int MOST_EXPONENT = 100_000_000;

    /** Reads {@code [+-]digits[.digits][e[+-]digits]}, where one side of the point may be empty. */
    static @Nullable Numeral scan(byte[] text, int from, int to) {
        int start = afterSign(text, from, to);
        int at = start;
        int first = at;
        int count = 0;
        int zeros = 0;
        long exponent = 0;
        boolean whole = true;
        for (; at < to && (isDigit(text[at]) || (text[at] == '.' && whole)); at++) {
            if (text[at] == '.') {
                whole = false;
                continue;
            }
            exponent -= whole ? 0 : 1;
            if (text[at] == '0') {
                zeros++;
            } else {
                first = count == 0 ? at : first;
                count += count == 0 ? 1 : zeros + 1;
                zeros = 0;
            }
        }
        if (at - start == (whole ? 0 : 1)) {
            return null;
        }
        if (at < to && (text[at] | 32) == 'e') {
            whole = false;
            int sign = at + 1;
            at = afterSign(text, sign, to);
            if (at == to) {
                return null;
            }
            int written = 0;
            for (; at < to && isDigit(text[at]); at++) {
                written = Math.min(MOST_EXPONENT, written * 10 + text[at] - '0');
            }
            exponent += text[sign] == '-' ? -written : written;
        }
        boolean padded = text[from] == '+' || (text[start] == '0' && start + 1 < to && isDigit(text[start + 1]));
        return at < to
                ? null
                : new Numeral(text, first, count, count == 0 ? 0 : exponent + zeros, text[from] == '-', whole, padded);
    }

    /** Reads nan, inf or infinity, in any case and with any sign. Gives 0 for other text. */
    static double word(byte[] text, int from, int to) {
        int start = afterSign(text, from, to);
        if (isWord(text, start, to, "inf") || isWord(text, start, to, "infinity")) {
            return text[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return isWord(text, start, to, "nan") ? Double.NaN : 0;
    }

    static boolean isWord(byte[] text, int from, int to, String word) {
        return to - from == word.length() && word.equalsIgnoreCase(new String(text, from, to - from, ISO_8859_1));
    }

    static boolean isDigit(byte symbol) {
        return symbol >= '0' && symbol <= '9';
    }

    private static int afterSign(byte[] text, int at, int to) {
        return at < to && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
    }

    /** The digits before the point. Below 0.1 it is negative. */
    long magnitude() {
        return count + exponent;
    }

    /** Whether a decimal type holds it without rounding. */
    boolean fits(int precision, int scale) {
        return count == 0 || (exponent + scale >= 0 && magnitude() + scale <= precision);
    }

    /** Takes a scale at which it {@link #fits} 18 digits. */
    long unscaledLong(int scale) {
        long value = 0;
        for (int at = first, left = count; left > 0; at++) {
            if (text[at] != '.') {
                value = value * 10 + (text[at] - '0');
                left--;
            }
        }
        for (long i = exponent + scale; i > 0; i--) {
            value *= 10;
        }
        return negative ? -value : value;
    }

    BigDecimal exact() {
        StringBuilder digits = new StringBuilder(negative ? "-0" : "0");
        for (int at = first; digits.length() < count + (negative ? 2 : 1); at++) {
            if (text[at] != '.') {
                digits.append((char) text[at]);
            }
        }
        return new BigDecimal(new BigInteger(digits.toString()), (int) -exponent);
    }

    /**
     * Whether a double keeps all that is written: an integer is at most 2^53, and any other number is nearer to its double than
     * one unit of its last digit. That holds for whatever was printed from a double.
     */
    boolean survivesAsDouble() {
        if (whole) {
            return fits(16, 0) && Math.abs(unscaledLong(0)) <= 1L << 53;
        } else if (count <= 15 && Math.abs(magnitude()) < 300) {
            return true;
        } else if (count > MOST_DIGITS || Math.abs(magnitude()) > 400) {
            return false;
        }
        BigDecimal exact = exact();
        double nearest = Double.parseDouble(exact.toString());
        return nearest != 0
                && Double.isFinite(nearest)
                && new BigDecimal(nearest).subtract(exact).abs().compareTo(exact.ulp()) < 0;
    }
}
