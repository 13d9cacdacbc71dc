package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Casts. The operation converts between numbers, and between text and exact numbers or dates. The other casts are built from it. */
public final class CastFunctions {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]+(\\.[0-9]+)?");
    private static final Pattern DAY = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
    private static final int LAST_YEAR = 9999;

    private static final String CUDA = """
            HELPER bool is_digit(u8 symbol) { return symbol >= '0' && symbol <= '9'; }

            RARE i128 parse_exact(Text text, int scale, bool& bad) {
                bool negative = text.size > 0 && text.bytes[0] == '-';
                int digits = 0, places = -1;
                bool overflow = false, round_up = false;
                u128 result = 0;
                for (int i = negative || (text.size > 0 && text.bytes[0] == '+'); i < text.size; i++) {
                    u8 symbol = text.bytes[i];
                    if (symbol == '.' && places < 0 && digits > 0) {
                        places = digits = 0;
                        continue;
                    }
                    bad |= !is_digit(symbol);
                    digits++;
                    if (places < scale) {
                        overflow |= result >= ten_to_37();
                        result = result * 10 + (symbol - '0');
                    } else if (places == scale) {
                        round_up = symbol >= '5';
                    }
                    places += places >= 0;
                }
                bad |= digits == 0;
                for (int i = places < 0 ? 0 : places; i < scale; i++) {
                    overflow |= result >= ten_to_37();
                    result *= 10;
                }
                return overflow ? too_large() : with_sign(result + round_up, negative);
            }

            RARE i64 parse_date(Text text, bool& bad) {
                int parts[3] = {0, 0, 0};
                bad = text.size != 10;
                for (int i = 0; i < 10 && !bad; i++) {
                    bool dash = i == 4 || i == 7;
                    bad = dash ? text.bytes[i] != '-' : !is_digit(text.bytes[i]);
                    int& part = parts[(i > 4) + (i > 7)];
                    if (!dash) part = 10 * part + text.bytes[i] - '0';
                }
                bad = bad || parts[1] < 1 || parts[1] > 12 || parts[2] < 1 || parts[2] > month_length(parts[0], parts[1]);
                return bad ? 0 : days_of(parts[0], parts[1], parts[2]);
            }

            #define DIGITS 48

            RARE Text format_exact(i128 x, int scale, u8* buffer) {
                int at = DIGITS;
                u128 rest = magnitude(x);
                for (int written = 0; rest > 0 || written <= scale; written++) {
                    if (written == scale && scale > 0) buffer[--at] = '.';
                    u128 tenth = unsigned_quotient(rest, 10);
                    buffer[--at] = '0' + (int) (rest - tenth * 10);
                    rest = tenth;
                }
                if (x < 0) buffer[--at] = '-';
                return Text{buffer + at, DIGITS - at};
            }

            RARE Text format_date(i64 days, u8* buffer, bool& overflow) {
                Date date = date_of(days);
                overflow = date.year < 0 || date.year > 9999;
                u64 digits = date.year * 1000000 + date.month * 1000 + date.day;
                for (int i = 9; i >= 0; i--, digits /= 10) buffer[i] = i == 4 || i == 7 ? '-' : '0' + digits % 10;
                return Text{buffer, 10};
            }
            """;

    public static final Primitive CAST = FunctionBuilder.internal("cast")
            .showingType()
            .explainedBy((call, values) -> Fault.quote(values.apply(0)) + " does not spell a value of " + call.type())
            .failsWhen(CastFunctions::canFail)
            .propagatesNulls()
            .onHost(CastFunctions::host)
            .onDevice(CudaForm.statements(CastFunctions::device, Moments.CALENDAR_CUDA, CUDA));

    /** Reads the stored integer as another type, which the caller knows to hold it. */
    public static final Primitive RETYPE = FunctionBuilder.internal("retype")
            .showingType()
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                BigInteger stored = Values.exact(a[0]).unscaledValue();
                return call.type().is(Kind.DECIMAL)
                        ? new BigDecimal(stored, call.type().scale())
                        : (Object) stored.longValue();
            })
            .onDevice(CudaForm.value("v#0"));

    private CastFunctions() {}

    static Term cast(TermBuilder t, Term value, ValueType to) {
        if (value.type().equals(to)) {
            return value;
        } else if (value.type().is(Kind.NULL)) {
            return Literal.nullOf(to);
        }
        Term term = value.type().isExact() ? t.comparable(value) : value;
        ValueType from = term.type();
        boolean toNumber = to.isNumber() && !(to.isUnsigned() && to.width() == 8);
        if (from.equals(to)) {
            return term;
        } else if (from.is(Kind.BOOL) && (toNumber || to.is(Kind.STRING))) {
            Term yes = toNumber ? Literal.of(1) : Literal.of("true");
            Term no = toNumber ? Literal.of(0) : Literal.of("false");
            return cast(t, t.choose(term, yes, t.choose(t.not(term), no, Literal.nullOf(no.type()))), to);
        } else if (from.isNumber() && to.is(Kind.BOOL)) {
            return t.not(t.equal(term, Literal.of(0)));
        } else if (TimeCasts.exists(from, to)) {
            return TimeCasts.cast(t, term, to);
        } else if ((from.isNumber() && toNumber)
                || (from.is(Kind.STRING) && ((toNumber && to.isExact()) || to.is(Kind.DATE)))
                || (to.is(Kind.STRING) && (from.isExact() || from.is(Kind.DATE)))) {
            return t.call(CAST, to, term);
        }
        throw t.error("there is no cast from " + from + " to " + to);
    }

    private static boolean canFail(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        return from.is(Kind.STRING) || from.is(Kind.DATE) || (to.isExact() && !(from.isExact() && to.holds(from)));
    }

    private static HostForm.Body host(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        if (to.isExact()) {
            Function<BigDecimal, Object> fit = ExactNumbers.fitting(call);
            Function<Object, BigDecimal> read = reader(call);
            return a -> fit.apply(read.apply(a[0]));
        } else if (to.is(Kind.FLOAT)) {
            double unit = ExactNumbers.powerOfTen(from.scale());
            return a -> {
                double value = a[0] instanceof BigDecimal decimal
                        ? decimal.unscaledValue().doubleValue() / unit
                        : ((Number) a[0]).doubleValue();
                return to.width() == 4 ? (double) (float) value : value;
            };
        } else if (to.is(Kind.DATE)) {
            return a -> parseDate((String) a[0], call);
        } else if (from.is(Kind.DATE)) {
            return a -> formatDate((Long) a[0], call);
        }
        return a -> Values.exact(a[0]).toPlainString();
    }

    private static Function<Object, BigDecimal> reader(Term.Call call) {
        ValueType from = call.argument(0).type();
        if (from.is(Kind.STRING)) {
            return text -> {
                if (!NUMBER.matcher((String) text).matches()) {
                    throw Fault.BAD_TEXT.in(call, argument -> text);
                }
                return new BigDecimal((String) text);
            };
        } else if (from.is(Kind.FLOAT)) {
            int scale = call.type().scale();
            double unit = ExactNumbers.powerOfTen(scale);
            return value -> {
                double scaled = MathFunctions.roundHalfAway((Double) value * unit);
                if (!Double.isFinite(scaled)) {
                    throw Fault.OVERFLOW.in(call);
                }
                return new BigDecimal(scaled).movePointLeft(scale);
            };
        }
        return from.isUnsigned() ? bits -> new BigDecimal(Long.toUnsignedString((Long) bits)) : Values::exact;
    }

    private static long parseDate(String text, Term.Call call) {
        try {
            if (DAY.matcher(text).matches()) {
                return LocalDate.parse(text).toEpochDay();
            }
        } catch (DateTimeParseException e) {
            throw Fault.BAD_TEXT.in(call, argument -> text);
        }
        throw Fault.BAD_TEXT.in(call, argument -> text);
    }

    private static String formatDate(long days, Term.Call call) {
        LocalDate date = LocalDate.ofEpochDay(days);
        if (date.getYear() < 0 || date.getYear() > LAST_YEAR) {
            throw Fault.OVERFLOW.in(call);
        }
        return date.toString();
    }

    private static String device(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        if (from.is(Kind.STRING)) {
            return to.isExact()
                    ? "{ bool bad = false; i128 parsed = parse_exact(v#0, " + to.scale()
                            + ", bad); if (bad) #BAD_TEXT\n" + ExactNumbers.fitted("parsed", call) + " }"
                    : "{ bool bad; v#r = parse_date(v#0, bad); if (bad) #BAD_TEXT }";
        } else if (to.is(Kind.STRING)) {
            return "u8 digits#r[DIGITS]; "
                    + (from.isExact()
                            ? "v#r = format_exact(v#0, " + from.scale() + ", digits#r);"
                            : "{ bool overflow; v#r = format_date(v#0, digits#r, overflow); if (overflow) #OVERFLOW }");
        } else if (to.is(Kind.FLOAT)) {
            String value = from.isExact() ? "(to_float(v#0) / 1e" + from.scale() + ")" : "v#0";
            return "v#r = " + (to.width() == 4 ? "(float) " : "") + value + ";";
        }
        return ExactNumbers.fitted(
                from.is(Kind.FLOAT)
                        ? "from_float(round(__dmul_rn(v#0, 1e" + to.scale() + ")))"
                        : ExactNumbers.rescaled(from.isUnsigned() ? "(u64) v#0" : "v#0", to.scale() - from.scale()),
                call);
    }
}
