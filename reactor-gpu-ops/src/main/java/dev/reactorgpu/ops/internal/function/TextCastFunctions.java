package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.internal;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.io.internal.text.cudf.NumeralSource;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.FloatText;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The casts between text and floats, and from text to booleans. */
public final class TextCastFunctions {
    private static final Pattern FLOAT = Pattern.compile(
            "\\s*+(?<sign>[+-]?)(?:(?<numeral>(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?)|(?<nan>nan)|inf(?:inity)?)\\s*+",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern BOOLEAN = Pattern.compile("(true|t|yes|y|1)|false|f|no|n|0", Pattern.CASE_INSENSITIVE);

    /** The powers of ten that bring the digits of every float64 before the point. */
    private static final int LEAST_POWER = -292;

    private static final int MOST_POWER = 324;
    private static final int POWER_BITS = 128;

    private static final String PARSING = Program.source(TextCastFunctions.class, "parse_text.cu");

    public static final Primitive PARSE_FLOAT = internal("parse_float")
            .showingType()
            .explainedBy(CastFunctions.expecting(type -> "a number such as -12.5 or 1.5e-7, inf or nan"))
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> a -> parseFloat(match(FLOAT, call, a), call.type()))
            .onDevice(CudaForm.statements(
                    call -> "{ " + (call.type().width() == 4 ? "float" : "double")
                            + " parsed; if (!parse_float(v#0, parsed)) #BAD_TEXT v#r = parsed; }",
                    NumeralSource.TEXT,
                    PARSING));

    public static final Primitive PARSE_BOOLEAN = internal("parse_boolean")
            .explainedBy(CastFunctions.expecting(type -> "true, false, t, f, yes, no, y, n, 1 or 0"))
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> a -> match(BOOLEAN, call, a).group(1) != null)
            .onDevice(CudaForm.statements(
                    call -> "if (!parse_boolean(v#0, v#r)) #BAD_TEXT", NumeralSource.TEXT, PARSING));

    public static final Primitive FORMAT_FLOAT = internal("format_float")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> FloatText.of((Double) a[0], call.argument(0).type()))
            .onDevice(CudaForm.statements(
                    call -> "u8 spelling#r[float_text::LONGEST]; v#r = float_text::spell("
                            + (call.argument(0).type().width() == 4 ? "(float) " : "") + "v#0, spelling#r);",
                    powersOfTen(),
                    Program.source(TextCastFunctions.class, "float_text.cu")));

    private TextCastFunctions() {}

    private static Matcher match(Pattern form, Term.Call call, Object[] arguments) {
        Matcher matcher = form.matcher((String) arguments[0]);
        if (!matcher.matches()) {
            throw Fault.BAD_TEXT.in(call, arguments);
        }
        return matcher;
    }

    private static double parseFloat(Matcher text, ValueType type) {
        if (text.group("nan") != null) {
            return Double.NaN;
        }
        String numeral = text.group("numeral");
        double size = numeral == null
                ? Double.POSITIVE_INFINITY
                : type.width() == 4 ? Float.parseFloat(numeral) : Double.parseDouble(numeral);
        return text.group("sign").equals("-") ? -size : size;
    }

    /** The table of {@code float_text.cu}: the leading bits of each power, rounded up. */
    private static String powersOfTen() {
        return IntStream.rangeClosed(LEAST_POWER, MOST_POWER)
                .mapToObj(exponent -> {
                    BigInteger power = BigInteger.TEN.pow(Math.abs(exponent));
                    // A shift to the right rounds down, so that of the negated power rounds up.
                    BigInteger bits = exponent >= 0
                            ? power.negate()
                                    .shiftRight(power.bitLength() - POWER_BITS)
                                    .negate()
                            : BigInteger.ONE
                                    .shiftLeft(POWER_BITS - 1 + power.bitLength())
                                    .divide(power)
                                    .add(BigInteger.ONE);
                    return "{0x" + Long.toHexString(bits.shiftRight(Long.SIZE).longValue()) + ", 0x"
                            + Long.toHexString(bits.longValue()) + "}";
                })
                .collect(Collectors.joining(
                        ",\n",
                        "namespace float_text {\nconstexpr int LEAST_POWER = " + LEAST_POWER
                                + ";\nstatic __device__ const u64 POWERS[][2] = {",
                        "};\n}\n"));
    }
}
