package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** Exponentials, logarithms and trigonometry. Outside of its domain, each gives NaN or an infinity as IEEE 754 says. */
public final class TranscendentalFunctions {
    private static final double NEARLY_WHOLE = 1e-9;

    /** See {@link #wholeIfExact}. */
    private static final String CUDA = """
            RARE double whole_if_exact(double logarithm, double x, double base) {
                double whole = rint(logarithm), product = 1;
                if (!(base >= 2 && fabs(logarithm - whole) < 1e-9)) return logarithm;
                for (int i = (int) fabs(whole); i > 0; i--) product *= base;
                return (whole < 0 ? 1 / product : product) == x ? whole : logarithm;
            }
            """;

    public static final Primitive EXP = unary("exp", Math::exp, "exp(v#0)");
    public static final Primitive LN = unary("ln", Math::log, "log(v#0)");
    public static final Primitive LOG2 = unary("log2", TranscendentalFunctions::log2, "exact_log2(v#0)", """
            // CUDA's log2 is off in the last place for some powers of two, such as 2^855.
            HELPER double exact_log2(double x) {
                double logarithm = log2(x), whole = rint(logarithm);
                return ldexp(1.0, (int) whole) == x ? whole : logarithm;
            }
            """);
    public static final Primitive LOG10 =
            unary("log10", x -> wholeIfExact(Math.log10(x), x, 10), "whole_if_exact(log10(v#0), v#0, 10)", CUDA);

    /** The second argument is the base. */
    public static final Primitive LOG = binary(
            "log",
            (x, base) -> wholeIfExact(Math.log10(x) / Math.log10(base), x, base),
            "whole_if_exact(log10(v#0) / log10(v#1), v#0, v#1)",
            CUDA);

    public static final Primitive SIN = unary("sin", Math::sin, "sin(v#0)");
    public static final Primitive COS = unary("cos", Math::cos, "cos(v#0)");
    public static final Primitive TAN = unary("tan", Math::tan, "tan(v#0)");
    public static final Primitive ASIN = unary("asin", Math::asin, "asin(v#0)");
    public static final Primitive ACOS = unary("acos", Math::acos, "acos(v#0)");
    public static final Primitive ATAN = unary("atan", Math::atan, "atan(v#0)");
    public static final Primitive ATAN2 = binary("atan2", Math::atan2, "atan2(v#0, v#1)");

    public static final ScalarFunction TO_DEGREES = scaling("to_degrees", 180 / Math.PI);
    public static final ScalarFunction TO_RADIANS = scaling("to_radians", Math.PI / 180);

    private TranscendentalFunctions() {}

    private static Primitive unary(String name, DoubleUnaryOperator host, String cuda, String... helpers) {
        return named(name)
                .takes(Parameter.FLOAT)
                .returns(ValueType.FLOAT64)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> host.applyAsDouble((Double) a[0]))
                .onDevice(CudaForm.value(cuda, helpers));
    }

    private static Primitive binary(String name, DoubleBinaryOperator host, String cuda, String... helpers) {
        return named(name)
                .takes(Parameter.FLOAT, Parameter.FLOAT)
                .returns(ValueType.FLOAT64)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> host.applyAsDouble((Double) a[0], (Double) a[1]))
                .onDevice(CudaForm.value(cuda, helpers));
    }

    private static ScalarFunction scaling(String name, double factor) {
        return named(name).takes(Parameter.FLOAT).expandsTo((t, a) -> t.multiply(a.get(0), Literal.of(factor)));
    }

    /** Exact for the powers of two, since only the rest goes through the natural logarithm. */
    private static double log2(double x) {
        double rough = Math.log(x) / Math.log(2);
        if (!Double.isFinite(rough)) {
            return rough;
        }
        int whole = (int) Math.rint(rough);
        return whole + Math.log(Math.scalb(x, -whole)) / Math.log(2);
    }

    /** The logarithm of a whole power must not be one unit short in the last place, or its floor is wrong by one. */
    private static double wholeIfExact(double logarithm, double x, double base) {
        double whole = Math.rint(logarithm);
        if (!(base >= 2 && Math.abs(logarithm - whole) < NEARLY_WHOLE)) {
            return logarithm;
        }
        double product = 1;
        for (int i = (int) Math.abs(whole); i > 0; i--) {
            product *= base;
        }
        return (whole < 0 ? 1 / product : product) == x ? whole : logarithm;
    }
}
