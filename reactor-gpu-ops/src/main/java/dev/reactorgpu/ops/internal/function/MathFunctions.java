package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;
import java.util.function.DoublePredicate;

/** Powers, rounding, signs and the tests of floats. */
public final class MathFunctions {
    public static final Primitive SQRT = named("sqrt")
            .takes(Parameter.FLOAT)
            .returns(ValueType.FLOAT64)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Math.sqrt((Double) a[0]))
            .onDevice(CudaForm.value("sqrt(v#0)"));

    /** As in IEEE 754, 1 to any power is 1, and so is -1 to an infinite one. Java gives NaN for some of those. */
    public static final Primitive POWER = named("power", "pow")
            .takes(Parameter.FLOAT, Parameter.FLOAT)
            .returns(ValueType.FLOAT64)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                double base = (Double) a[0];
                double exponent = (Double) a[1];
                return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
            })
            .onDevice(CudaForm.value("power(v#0, v#1)", """
                    // CUDA's pow may be off in the last place even for 10^2. Whole powers of whole numbers are exact below 2^53.
                    RARE double power(double base, double exponent) {
                        if (base == trunc(base) && exponent == trunc(exponent) && exponent >= 0 && exponent < 54) {
                            double exact = 1;
                            for (int i = 0; i < (int) exponent; i++) exact *= base;
                            if (fabs(exact) < 9007199254740992.0) return exact;
                        }
                        return pow(base, exponent);
                    }
                    """));

    /** Half away from zero. The operation itself only rounds a float to a whole number. */
    public static final Primitive ROUND = named("round")
            .takes(Parameter.NUMBER, Parameter.CONSTANT_INTEGER)
            .resolvedBy((t, self, a) -> round(t, self, a.get(0), (Long) t.constant(a.get(1))))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> roundHalfAway((Double) a[0]))
            .onDevice(CudaForm.value("round(v#0)"));

    public static final Primitive FLOOR = named("floor")
            .takes(Parameter.NUMBER)
            .resolvedBy((t, self, a) -> whole(t, self, a.get(0), -1))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Math.floor((Double) a[0]))
            .onDevice(CudaForm.value("floor(v#0)"));

    public static final Primitive CEIL = named("ceil")
            .takes(Parameter.NUMBER)
            .resolvedBy((t, self, a) -> whole(t, self, a.get(0), 1))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Math.ceil((Double) a[0]))
            .onDevice(CudaForm.value("ceil(v#0)"));

    /** That of NaN is 0. */
    public static final Primitive SIGN = named("sign")
            .takes(Parameter.NUMBER)
            .returns(ValueType.INT32)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> (long) Math.signum(((Number) a[0]).doubleValue()))
            .onDevice(CudaForm.value("(v#0 > 0) - (v#0 < 0)"));

    public static final Primitive IS_NAN = test("is_nan", Double::isNaN, "isnan");
    public static final Primitive IS_INFINITE = test("is_infinite", Double::isInfinite, "isinf");
    public static final Primitive IS_FINITE = test("is_finite", Double::isFinite, "isfinite");

    private MathFunctions() {}

    private static Primitive test(String name, DoublePredicate host, String cuda) {
        return named(name)
                .takes(Parameter.FLOAT)
                .returns(ValueType.BOOL)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> host.test((Double) a[0]))
                .onDevice(CudaForm.value(cuda + "(v#0)"));
    }

    static double roundHalfAway(double value) {
        double whole = Math.floor(Math.abs(value));
        return Math.copySign(Math.abs(value) - whole >= 0.5 ? whole + 1 : whole, value);
    }

    private static Term round(TermBuilder t, Operation ofFloat, Term value, long places) {
        if (places < 0 || places > ValueType.MAX_PRECISION) {
            throw t.error("the number of places must be from 0 to 38");
        }
        int scale = (int) places;
        ValueType type = value.type();
        if (type.isExact()) {
            return scale >= type.scale()
                    ? value
                    : t.cast(value, ValueType.decimal(type.precision() - type.scale() + scale + 1, scale));
        }
        Term unit = Literal.of(ExactNumbers.powerOfTen(scale));
        Term scaled = t.multiply(value, unit);
        // From 2^52 on a float has no fraction, and scaling it back would only add error.
        return t.choose(
                t.less(t.apply(ArithmeticFunctions.ABS, scaled), Literal.of(0x1p52)),
                t.divide(t.call(ofFloat, ValueType.FLOAT64, scaled), unit),
                t.floating(value));
    }

    /** A decimal is rounded, and then moved one step in the direction if that went the other way. */
    private static Term whole(TermBuilder t, Operation ofFloat, Term value, int direction) {
        if (value.type().is(Kind.FLOAT)) {
            return t.call(ofFloat, ValueType.FLOAT64, t.floating(value));
        } else if (value.type().scale() == 0) {
            return value;
        }
        Term nearest = t.apply(ROUND, value, Literal.of(0));
        Term wrongWay = direction < 0 ? t.less(value, nearest) : t.less(nearest, value);
        Term step = t.choose(wrongWay, Literal.of(BigDecimal.valueOf(direction)), Literal.of(BigDecimal.ZERO));
        return t.cast(t.add(nearest, step), nearest.type());
    }
}
