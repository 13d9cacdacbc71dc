package dev.reactorgpu.ops.internal.expr;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Casts of single values, in the form that {@link Scalars} describes. */
public final class Conversions {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]+(\\.[0-9]+)?");
    private static final Pattern DAY = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
    private static final int LAST_YEAR = 9999;

    private Conversions() {}

    /** An integer or a decimal as a decimal. */
    public static BigDecimal exact(Object value) {
        return value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
    }

    /** The float nearest to a power of ten. */
    public static double powerOfTen(int exponent) {
        return Double.parseDouble("1e" + exponent);
    }

    static Object fromStored(BigInteger stored, ValueType type) {
        return type.is(ValueType.Kind.DECIMAL) ? new BigDecimal(stored, type.scale()) : (Object) stored.longValue();
    }

    /** Rounds to the call's exact type, and fails if the value is out of its range. */
    static Function<BigDecimal, Object> fitting(Term.Call call) {
        ValueType type = call.type();
        BigDecimal smallest = type.smallest();
        BigDecimal largest = type.largest();
        int scale = type.scale();
        boolean checked = call.isChecked();
        return value -> {
            BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
            if (checked && (rounded.compareTo(smallest) < 0 || rounded.compareTo(largest) > 0)) {
                throw Fault.OVERFLOW.in(call);
            }
            return type.is(ValueType.Kind.DECIMAL) ? rounded : (Object) rounded.longValue();
        };
    }

    static Scalars.Strict cast(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        if (to.isExact()) {
            Function<BigDecimal, Object> fit = fitting(call);
            Function<Object, BigDecimal> read = reader(call);
            return a -> fit.apply(read.apply(a[0]));
        } else if (to.is(ValueType.Kind.FLOAT)) {
            double unit = powerOfTen(from.scale());
            return a -> {
                double value = a[0] instanceof BigDecimal decimal
                        ? decimal.unscaledValue().doubleValue() / unit
                        : ((Number) a[0]).doubleValue();
                return to.width() == 4 ? (double) (float) value : value;
            };
        } else if (to.is(ValueType.Kind.DATE)) {
            return a -> parseDate((String) a[0], call);
        } else if (from.is(ValueType.Kind.DATE)) {
            return a -> formatDate((Long) a[0], call);
        }
        return a -> exact(a[0]).toPlainString();
    }

    private static Function<Object, BigDecimal> reader(Term.Call call) {
        ValueType from = call.argument(0).type();
        if (from.is(ValueType.Kind.STRING)) {
            return text -> {
                if (!NUMBER.matcher((String) text).matches()) {
                    throw Fault.BAD_TEXT.in(call);
                }
                return new BigDecimal((String) text);
            };
        } else if (from.is(ValueType.Kind.FLOAT)) {
            int scale = call.type().scale();
            double unit = powerOfTen(scale);
            return value -> {
                double scaled = Scalars.round((Double) value * unit);
                if (!Double.isFinite(scaled)) {
                    throw Fault.OVERFLOW.in(call);
                }
                return new BigDecimal(scaled).movePointLeft(scale);
            };
        }
        return from.isUnsigned() ? bits -> new BigDecimal(Long.toUnsignedString((Long) bits)) : Conversions::exact;
    }

    private static long parseDate(String text, Term.Call call) {
        try {
            if (DAY.matcher(text).matches()) {
                return LocalDate.parse(text).toEpochDay();
            }
        } catch (DateTimeParseException e) {
            throw Fault.BAD_TEXT.in(call);
        }
        throw Fault.BAD_TEXT.in(call);
    }

    private static String formatDate(long days, Term.Call call) {
        LocalDate date = LocalDate.ofEpochDay(days);
        if (date.getYear() < 0 || date.getYear() > LAST_YEAR) {
            throw Fault.OVERFLOW.in(call);
        }
        return date.toString();
    }
}
