package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigInteger;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/**
 * The CUDA statements for each operation, in terms of {@code values.cu}. {@code #a}, {@code #b} and {@code #c} stand for
 * the numbers of the arguments and {@code #r} for that of the result, and {@code #OVERFLOW} and its like raise a fault.
 */
final class Formulas {
    private Formulas() {}

    /** Returns null for an operation that is null or fails whenever one of its arguments does. */
    static @Nullable String ownNullRule(Op op) {
        return switch (op) {
            case AND, OR -> """
                    if ((!e#a && !n#a && v#a == DECISIVE) || (!e#b && !n#b && v#b == DECISIVE)) v#r = DECISIVE;
                    else { v#r = !DECISIVE; n#r = n#a || n#b; e#r = e#a ? e#a : e#b; }""".replace("DECISIVE", String.valueOf(op == Op.OR));
            case IF -> """
                    if (!n#a && v#a) { v#r = v#b; n#r = n#b; e#r = e#b; } else { v#r = v#c; n#r = n#c; e#r = e#c; }
                    if (e#a) e#r = e#a;""";
            case COALESCE -> "if (e#a || !n#a) { v#r = v#a; e#r = e#a; } else { v#r = v#b; n#r = n#b; e#r = e#b; }";
            case IS_NULL -> "v#r = n#a; e#r = e#a;";
            default -> null;
        };
    }

    static String strict(Term.Call call) {
        return switch (call.op()) {
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER, NEGATE, ABS ->
                call.type().isExact() ? exact(call) : "v#r = " + value(call) + ";";
            case CAST -> cast(call);
            case PLUS_MONTHS -> "v#r = plus_months(v#a, v#b); if (v#r != (int) v#r) #OVERFLOW";
            default -> "v#r = " + value(call) + ";";
        };
    }

    /** Floats use the intrinsics that the compiler does not fuse, so that they round as they do in Java. */
    private static String value(Term.Call call) {
        return switch (call.op()) {
            case IN -> "is_in(v#a, p, p + #list)";
            case NOT -> "!v#a";
            case EQUAL -> comparison(call) + " == 0";
            case LESS -> comparison(call) + " < 0";
            case LESS_OR_EQUAL -> comparison(call) + " <= 0";
            case ADD -> "__dadd_rn(v#a, v#b)";
            case SUBTRACT -> "__dsub_rn(v#a, v#b)";
            case MULTIPLY -> "__dmul_rn(v#a, v#b)";
            case DIVIDE -> "v#a / v#b";
            case REMAINDER -> "fmod(v#a, v#b)";
            case NEGATE -> "-v#a";
            case ABS -> "fabs(v#a)";
            case SQRT -> "sqrt(v#a)";
            case ROUND -> "round(v#a)";
            case FLOOR -> "floor(v#a)";
            case CEIL -> "ceil(v#a)";
            case RETYPE -> "v#a";
            case CANONICAL -> "canonical(v#a)";
            case FLOAT_ORDER ->
                call.type().isExact()
                        ? "flip_negative(__double_as_longlong(one_nan(v#a)))"
                        : "__longlong_as_double(flip_negative(v#a))";
            case YEAR -> "date_of(v#a).year";
            case MONTH -> "date_of(v#a).month";
            case DAY -> "date_of(v#a).day";
            case LENGTH -> "count_points(v#a)";
            case SUBSTRING -> "substring(v#a, v#b, v#c)";
            case TRIM -> "trim(v#a)";
            case LIKE -> "like(v#a, v#b)";
            default -> throw new IllegalArgumentException("No formula for " + call);
        };
    }

    private static String comparison(Term.Call call) {
        ValueType left = call.argument(0).type();
        ValueType right = call.argument(1).type();
        if (left.scale() == right.scale() && left.width() == right.width()) {
            return "compare(v#a, v#b)";
        }
        int scale = Math.max(left.scale(), right.scale());
        return "compare(" + rescaled("v#a", scale - left.scale()) + ", " + rescaled("v#b", scale - right.scale()) + ")";
    }

    private static String rescaled(String value, int places) {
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

    private static String exact(Term.Call call) {
        String value = switch (call.op()) {
            case ADD -> "add(v#a, v#b)";
            case SUBTRACT -> "add(v#a, -(i128) v#b)";
            case MULTIPLY -> call.isChecked() ? "multiply(v#a, v#b)" : "(i128) v#a * v#b";
            case DIVIDE ->
                "divide(v#a, v#b, "
                        + (call.type().scale()
                                - call.argument(0).type().scale()
                                + call.argument(1).type().scale()) + ")";
            case QUOTIENT -> "quotient(v#a, v#b)";
            case REMAINDER -> "remainder_of(v#a, v#b)";
            case NEGATE -> "-(i128) v#a";
            default -> "(i128) magnitude(v#a)";
        };
        boolean divides = EnumSet.of(Op.DIVIDE, Op.QUOTIENT, Op.REMAINDER).contains(call.op());
        return (divides ? "if (v#b == 0) #DIVISION_BY_ZERO\n" : "") + fitted(value, call);
    }

    private static String fitted(String value, Term.Call call) {
        return call.isChecked()
                ? "{ i128 x = " + value + "; v#r = x; if (x < "
                        + wide(call.type().smallest().unscaledValue()) + " || x > "
                        + wide(call.type().largest().unscaledValue()) + ") #OVERFLOW }"
                : "v#r = " + value + ";";
    }

    private static String cast(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        if (from.is(Kind.STRING)) {
            return to.isExact()
                    ? "{ bool bad = false; i128 parsed = parse_exact(v#a, " + to.scale()
                            + ", bad); if (bad) #BAD_TEXT\n" + fitted("parsed", call) + " }"
                    : "{ bool bad; v#r = parse_date(v#a, bad); if (bad) #BAD_TEXT }";
        } else if (to.is(Kind.STRING)) {
            return "u8 digits#r[DIGITS]; "
                    + (from.isExact()
                            ? "v#r = format_exact(v#a, " + from.scale() + ", digits#r);"
                            : "{ bool overflow; v#r = format_date(v#a, digits#r, overflow); if (overflow) #OVERFLOW }");
        } else if (to.is(Kind.FLOAT)) {
            String value = from.isExact() ? "(to_float(v#a) / 1e" + from.scale() + ")" : "v#a";
            return "v#r = " + (to.width() == 4 ? "(float) " : "") + value + ";";
        }
        return fitted(
                from.is(Kind.FLOAT)
                        ? "from_float(round(__dmul_rn(v#a, 1e" + to.scale() + ")))"
                        : rescaled(from.isUnsigned() ? "(u64) v#a" : "v#a", to.scale() - from.scale()),
                call);
    }
}
