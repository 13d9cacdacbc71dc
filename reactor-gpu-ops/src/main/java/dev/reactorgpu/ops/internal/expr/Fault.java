package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.function.IntFunction;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Why a value cannot be computed. */
public enum Fault {
    OVERFLOW,
    /** An overflow in a cast. The message quotes the first argument. */
    DOES_NOT_FIT,
    DIVISION_BY_ZERO,
    /** Like {@link #BAD_VALUE}, for text that spells no value. */
    BAD_TEXT,
    /** An argument is outside of what the operation takes. {@link Operation#explain} says how. */
    BAD_VALUE,
    /** The call's arguments are the two widths, as int32. */
    DIFFERENT_WIDTHS;

    private static final int MOST_QUOTED = 80;

    /** Text in quotes and without its end if it is long, and any other value as it is. */
    public static String quote(Object value) {
        if (!(value instanceof String text)) {
            return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
        }
        return text.codePointCount(0, text.length()) <= MOST_QUOTED
                ? '"' + text + '"'
                : '"' + text.substring(0, text.offsetByCodePoints(0, MOST_QUOTED)) + "\"...";
    }

    /** The same for a value whose form does not tell its type. */
    public static String quote(Object value, ValueType type) {
        if (value instanceof Long whole && type.isUnsigned()) {
            return Long.toUnsignedString(whole);
        } else if (value instanceof Long days && type.is(ValueType.Kind.DATE)) {
            return LocalDate.ofEpochDay(days).toString();
        } else if (value instanceof Long count && type.arrow() instanceof ArrowType.Duration duration) {
            return span(count, duration.getUnit()).toString();
        } else if (value instanceof Long count && type.arrow() instanceof ArrowType.Timestamp timestamp) {
            return timestamp(count, timestamp);
        }
        return value instanceof Double number ? FloatText.of(number, type) : quote(value);
    }

    private static String timestamp(long count, ArrowType.Timestamp type) {
        try {
            OffsetDateTime time =
                    Instant.EPOCH.plus(span(count, type.getUnit())).atOffset(ZoneOffset.UTC);
            return type.getTimezone() == null ? time.toLocalDateTime().toString() : time.toString();
        } catch (DateTimeException e) {
            return "second " + count;
        }
    }

    private static Duration span(long count, TimeUnit unit) {
        return Duration.ofSeconds(1).dividedBy(Types.unitsPerSecond(unit)).multipliedBy(count);
    }

    private static String range(ValueType type) {
        if (type.isExact()) {
            return type + ", which holds " + quote(type.smallest()) + " to " + quote(type.largest());
        }
        return type.is(ValueType.Kind.STRING) ? "a text with four digits for the year" : type.toString();
    }

    /** For a host form, which has the values of all arguments. */
    public GpuException in(Term.Call call, Object[] values) {
        return in(call, argument -> values[argument]);
    }

    /** For a fault whose message names no value. */
    public GpuException in(Term.Call call) {
        return in(call, call::argument);
    }

    /** Takes the values of the call's arguments in the row that failed. It asks only for those that the message names. */
    public GpuException in(Term.Call call, IntFunction<Object> values) {
        return new GpuException(
                switch (this) {
                    case OVERFLOW -> "Overflow in " + call.source() + ": a value does not fit " + call.type() + ".";
                    case DOES_NOT_FIT ->
                        "Overflow in " + call.source() + ": "
                                + quote(values.apply(0), call.argument(0).type()) + " does not fit "
                                + range(call.type()) + ".";
                    case DIVISION_BY_ZERO -> "Division by zero in " + call.source() + ".";
                    case BAD_TEXT ->
                        "Bad text in " + call.source() + ": " + call.operation().explain(call, values) + ".";
                    case BAD_VALUE ->
                        "Bad value in " + call.source() + ": "
                                + call.operation().explain(call, values) + ".";
                    case DIFFERENT_WIDTHS ->
                        "Different widths in " + call.source() + ": one vector has " + values.apply(0)
                                + " elements and the other has " + values.apply(1) + ".";
                });
    }
}
