package dev.reactorgpu.ops.internal.expr;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The operations that a backend evaluates. Everything else is built from them. Those from {@link #AND} to {@link #IN}
 * have their own rules for nulls, and the others give null if an argument is null.
 */
public enum Op {
    /** False if either side is, even if the other fails. */
    AND("AND"),
    /** True if either side is, even if the other fails. */
    OR("OR"),
    /** Only the chosen branch can fail. A null condition chooses the second. */
    IF,
    COALESCE,
    IS_NULL,
    /** The arguments after the first are literals in ascending order, none of them null. */
    IN,
    NOT,
    /** Both sides have one type, or both are decimals. */
    EQUAL("="),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    /** Of floats, or of decimals, where it rounds half away from zero. */
    DIVIDE("/"),
    /** Of whole numbers, towards zero. */
    QUOTIENT("DIV"),
    REMAINDER("%"),
    NEGATE,
    ABS,
    SQRT,
    /** Of a float, half away from zero, as are the next two of floats. */
    ROUND,
    FLOOR,
    CEIL,
    CAST,
    /** Reads the stored integer as another type, which the caller knows to hold it. */
    RETYPE,
    /** Gives all NaNs the same bits, and turns -0.0 into 0.0. */
    CANONICAL,
    /** Maps floats to int64 in their order, with NaN last, or back again. */
    FLOAT_ORDER,
    YEAR,
    MONTH,
    DAY,
    PLUS_MONTHS,
    LENGTH,
    /** Takes a start from 1 and a length, both in code points and both literals. */
    SUBSTRING,
    TRIM,
    UPPER,
    LOWER,
    CONCAT,
    LIKE("LIKE"),
    REPLACE,
    MATCHES,
    /** The one group that the pattern captures. It is null also where the pattern is not found. */
    EXTRACT,
    REPLACE_MATCHES,

    /** Takes the field's position as a literal. */
    FIELD,
    LIST_LENGTH;

    private final @Nullable String symbol;

    Op() {
        symbol = null;
    }

    Op(String symbol) {
        this.symbol = symbol;
    }

    String spell(List<String> arguments) {
        return symbol != null
                ? "(" + String.join(" " + symbol + " ", arguments) + ")"
                : name().toLowerCase(Locale.ROOT) + "(" + String.join(", ", arguments) + ")";
    }
}
