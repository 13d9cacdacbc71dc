package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.cudf.Program;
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
import org.jspecify.annotations.Nullable;

/** Casts. The operation converts between numbers, and between text and exact numbers or dates. The other casts are built from it. */
public final class CastFunctions {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]+(\\.[0-9]+)?");
    private static final Pattern DAY = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
    private static final int LAST_YEAR = 9999;

    public static final Primitive CAST = FunctionBuilder.internal("cast")
            .showingType()
            .explainedBy(expecting(type ->
                    type.is(Kind.DATE) ? "yyyy-mm-dd" : "digits with an optional sign and fraction, such as -12.5"))
            .failsWhen(CastFunctions::canFail)
            .propagatesNulls()
            .onHost(CastFunctions::host)
            .onDevice(CudaForm.statements(
                    CastFunctions::device, Moments.CALENDAR_CUDA, Program.source(CastFunctions.class, "casts.cu")));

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

    /** Takes a value and something that is computed from it, which becomes null where it fails although the value does not. */
    public static final Primitive OR_NULL = FunctionBuilder.internal("or_null")
            .spelledBy(call -> "try_" + call.argument(1))
            .neverFails()
            .handlesNulls()
            .onHost(a -> row -> {
                try {
                    return a[1].at(row);
                } catch (GpuException e) {
                    // Throws again if the fault was the value's own.
                    a[0].at(row);
                    return null;
                }
            })
            .onDevice(CudaForm.statements(call -> "v#r = v#1; n#r = n#1 || e#1; e#r = e#0;"));

    private CastFunctions() {}

    /** Explains text that spells no value by the form that the call's type expects. */
    static FunctionBuilder.Explanation expecting(Function<ValueType, String> form) {
        return (call, values) -> Fault.quote(values.apply(0)) + " does not spell a value of " + call.type()
                + ". Expected " + form.apply(call.type());
    }

    /** See {@link #OR_NULL}. */
    public static Term orNull(TermBuilder t, Term value, Term computed) {
        return failsAbove(value, computed) ? t.call(OR_NULL, computed.type(), value, computed) : computed;
    }

    private static boolean failsAbove(Term value, Term computed) {
        return !computed.equals(value)
                && computed instanceof Term.Call call
                && (call.isChecked() || call.operands().stream().anyMatch(operand -> failsAbove(value, operand)));
    }

    static Term cast(TermBuilder t, Term value, ValueType to) {
        if (value.type().equals(to)) {
            return value;
        } else if (value.type().is(Kind.NULL)) {
            return Literal.nullOf(to);
        } else if (NestedTypes.canCast(value, to)) {
            return NestedTypes.cast(t, (Term.Call) value, to);
        }
        Term term = value.type().isExact() ? t.comparable(value) : value;
        ValueType from = term.type();
        boolean toNumber = to.isNumber();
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
                || (from.is(Kind.STRING) && (to.isExact() || to.is(Kind.DATE)))
                || (to.is(Kind.STRING) && (from.isExact() || from.is(Kind.DATE)))) {
            return t.call(CAST, to, term);
        } else if (from.is(Kind.STRING) && (to.is(Kind.FLOAT) || to.is(Kind.BOOL))) {
            return t.call(to.is(Kind.BOOL) ? TextCastFunctions.PARSE_BOOLEAN : TextCastFunctions.PARSE_FLOAT, to, term);
        } else if (from.is(Kind.FLOAT) && to.is(Kind.STRING)) {
            return t.call(TextCastFunctions.FORMAT_FLOAT, to, term);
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
            Function<BigDecimal, @Nullable Object> fit = ExactNumbers.fittingOrNull(call);
            Function<Object, BigDecimal> read = reader(call);
            return a -> {
                Object fitted = fit.apply(read.apply(a[0]));
                if (fitted == null) {
                    throw Fault.DOES_NOT_FIT.in(call, a);
                }
                return fitted;
            };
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
                    throw Fault.DOES_NOT_FIT.in(call, argument -> value);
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
            throw Fault.DOES_NOT_FIT.in(call, argument -> days);
        }
        return date.toString();
    }

    private static String device(Term.Call call) {
        ValueType from = call.argument(0).type();
        ValueType to = call.type();
        if (from.is(Kind.STRING)) {
            return to.isExact()
                    ? "{ bool bad = false; i128 parsed = parse_exact(v#0, " + to.scale()
                            + ", bad); if (bad) #BAD_TEXT\n" + ExactNumbers.fitted("parsed", call, Fault.DOES_NOT_FIT)
                            + " }"
                    : "{ bool bad; v#r = parse_date(v#0, bad); if (bad) #BAD_TEXT }";
        } else if (to.is(Kind.STRING)) {
            return "u8 digits#r[DIGITS]; "
                    + (from.isExact()
                            ? "v#r = format_exact(v#0, " + from.scale() + ", digits#r);"
                            : "{ bool overflow; v#r = format_date(v#0, digits#r, overflow); if (overflow) #DOES_NOT_FIT }");
        } else if (to.is(Kind.FLOAT)) {
            String value = from.isExact() ? "(to_float(v#0) / 1e" + from.scale() + ")" : "v#0";
            return "v#r = " + (to.width() == 4 ? "(float) " : "") + value + ";";
        }
        return ExactNumbers.fitted(
                from.is(Kind.FLOAT)
                        ? "from_float(round(__dmul_rn(v#0, 1e" + to.scale() + ")))"
                        : ExactNumbers.rescaled(from.isUnsigned() ? "(u64) v#0" : "v#0", to.scale() - from.scale()),
                call,
                Fault.DOES_NOT_FIT);
    }
}
