package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;

/**
 * Arithmetic: in float64 if either side is a float, else in decimals if either side is one, else in int64. On the device, floats use the
 * intrinsics that the compiler does not fuse, so that they round as they do in Java. {@link Durations} spells arithmetic on time with these.
 */
public final class ArithmeticFunctions {
    public static final Primitive ADD = binary("add", "+", ArithmeticFunctions::sumOfDecimals, Durations::add)
            .failsWhen(ArithmeticFunctions::canOverflow)
            .propagatesNulls()
            .onHost(call -> host(call, BigDecimal::add, Double::sum))
            .onDevice(CudaForm.statements(call -> device(call, "add(v#0, v#1)", "__dadd_rn(v#0, v#1)")));

    public static final Primitive SUBTRACT = binary(
                    "subtract", "-", ArithmeticFunctions::sumOfDecimals, Durations::subtract)
            .failsWhen(ArithmeticFunctions::canOverflow)
            .propagatesNulls()
            .onHost(call -> host(call, BigDecimal::subtract, (x, y) -> x - y))
            .onDevice(CudaForm.statements(call -> device(call, "add(v#0, -(i128) v#1)", "__dsub_rn(v#0, v#1)")));

    public static final Primitive MULTIPLY = binary(
                    "multiply", "*", ArithmeticFunctions::productOfDecimals, Durations::multiply)
            .failsWhen(ArithmeticFunctions::canOverflow)
            .propagatesNulls()
            .onHost(call -> host(call, BigDecimal::multiply, (x, y) -> x * y))
            .onDevice(CudaForm.statements(call ->
                    device(call, call.isChecked() ? "multiply(v#0, v#1)" : "(i128) v#0 * v#1", "__dmul_rn(v#0, v#1)")));

    /** Of whole numbers, towards zero. */
    public static final Primitive QUOTIENT = FunctionBuilder.internal("quotient")
            .infix("DIV")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> exact(call, (x, y) -> x.divide(divisor(y, call), 0, RoundingMode.DOWN)))
            .onDevice(CudaForm.statements(call -> division(call, "quotient(v#0, v#1)")));

    /** Integers become a {@link #QUOTIENT}, and decimals round half away from zero. */
    public static final Primitive DIVIDE = named("divide")
            .takes(Parameter.NUMBER, Parameter.NUMBER)
            .resolvedBy((t, self, a) ->
                    resolve(t, areIntegers(a) ? QUOTIENT : self, a, ArithmeticFunctions::quotientOfDecimals))
            .infix("/")
            .failsWhen(call -> call.type().isExact())
            .propagatesNulls()
            .onHost(call -> host(
                    call,
                    (x, y) -> x.divide(divisor(y, call), call.type().scale(), RoundingMode.HALF_UP),
                    (x, y) -> x / y))
            .onDevice(CudaForm.statements(call -> call.type().isExact()
                    ? division(
                            call,
                            "divide(v#0, v#1, "
                                    + (call.type().scale()
                                            - call.argument(0).type().scale()
                                            + call.argument(1).type().scale())
                                    + ")")
                    : "v#r = v#0 / v#1;"));

    /** It has the sign of the dividend. */
    public static final Primitive REMAINDER = named("remainder")
            .takes(Parameter.NUMBER, Parameter.NUMBER)
            .resolvedBy((t, self, a) -> resolve(t, self, a, ArithmeticFunctions::remainderOfDecimals))
            .infix("%")
            .failsWhen(call -> call.type().isExact())
            .propagatesNulls()
            .onHost(call -> host(
                    call,
                    (x, y) -> x.subtract(
                            x.divide(divisor(y, call), 0, RoundingMode.DOWN).multiply(y)),
                    (x, y) -> x % y))
            .onDevice(CudaForm.statements(call ->
                    call.type().isExact() ? division(call, "remainder_of(v#0, v#1)") : "v#r = fmod(v#0, v#1);"));

    public static final Primitive NEGATE = unary("negate")
            .failsWhen(call -> call.type().is(Kind.INTEGER))
            .propagatesNulls()
            .onHost(call -> host(call, (x, y) -> x.negate(), (x, y) -> -x))
            .onDevice(CudaForm.statements(call -> device(call, "-(i128) v#0", "-v#0")));

    public static final Primitive ABS = unary("abs")
            .failsWhen(call -> call.type().is(Kind.INTEGER))
            .propagatesNulls()
            .onHost(call -> host(call, (x, y) -> x.abs(), (x, y) -> Math.abs(x)))
            .onDevice(CudaForm.statements(call -> device(call, "(i128) magnitude(v#0)", "fabs(v#0)")));

    private ArithmeticFunctions() {}

    private interface DecimalRule {
        Term resolve(TermBuilder t, Operation operation, Term left, Term right);
    }

    private interface TimeRule {
        Term resolve(TermBuilder t, Term left, Term right);
    }

    private static FunctionBuilder.Resolved binary(String name, String operator, DecimalRule decimals, TimeRule times) {
        return named(name)
                .takes(Parameter.ANY, Parameter.ANY)
                .resolvedBy((t, self, a) -> Durations.areInvolved(a)
                        ? times.resolve(t, a.get(0), a.get(1))
                        : resolve(t, self, a.stream().map(t::number).toList(), decimals))
                .infix(operator);
    }

    private static FunctionBuilder.Resolved unary(String name) {
        return named(name).takes(Parameter.ANY).resolvedBy((t, self, a) -> {
            if (Durations.areInvolved(a)) {
                return Durations.onCount(t, a.get(0), count -> t.call(self, ValueType.INT64, count));
            }
            Term number = t.number(a.get(0));
            ValueType own = number.type();
            ValueType type = own.is(Kind.INTEGER) ? ValueType.INT64 : own.is(Kind.FLOAT) ? ValueType.FLOAT64 : own;
            return t.call(self, type, t.cast(number, type));
        });
    }

    private static boolean areIntegers(List<Term> sides) {
        return sides.get(0).type().is(Kind.INTEGER) && sides.get(1).type().is(Kind.INTEGER);
    }

    private static Term resolve(TermBuilder t, Operation operation, List<Term> sides, DecimalRule decimals) {
        Term left = sides.get(0);
        Term right = sides.get(1);
        if (left.type().is(Kind.FLOAT) || right.type().is(Kind.FLOAT) || areIntegers(sides)) {
            ValueType type = areIntegers(sides) ? ValueType.INT64 : ValueType.FLOAT64;
            return t.call(operation, type, t.cast(left, type), t.cast(right, type));
        }
        return decimals.resolve(t, operation, t.decimal(left), t.decimal(right));
    }

    private static Term sumOfDecimals(TermBuilder t, Operation operation, Term left, Term right) {
        ValueType common = ExactNumbers.common(left, right);
        return t.call(
                operation,
                ValueType.decimal(common.precision() + 1, common.scale()),
                t.cast(left, common),
                t.cast(right, common));
    }

    private static Term remainderOfDecimals(TermBuilder t, Operation operation, Term left, Term right) {
        ValueType common = ExactNumbers.common(left, right);
        return t.call(operation, common, t.cast(left, common), t.cast(right, common));
    }

    private static Term productOfDecimals(TermBuilder t, Operation operation, Term left, Term right) {
        int scale = left.type().scale() + right.type().scale();
        if (scale > ValueType.MAX_PRECISION) {
            throw t.error("the product would have " + scale
                    + " places, and a decimal has at most 38. Round an operand first");
        }
        return t.call(
                operation,
                ValueType.decimal(left.type().precision() + right.type().precision(), scale),
                left,
                right);
    }

    private static Term quotientOfDecimals(TermBuilder t, Operation operation, Term left, Term right) {
        int scale = Math.min(
                ValueType.MAX_PRECISION, ExactNumbers.common(left, right).scale() + ExactNumbers.EXTRA_PLACES);
        return t.call(
                operation,
                ValueType.decimal(ExactNumbers.wholeDigits(left) + right.type().scale() + scale, scale),
                left,
                right);
    }

    /** A decimal's type has room for every result, unless it was cut down to 38 digits. */
    private static boolean canOverflow(Term.Call call) {
        ValueType type = call.type();
        return type.is(Kind.INTEGER) || (type.isExact() && type.precision() == ValueType.MAX_PRECISION);
    }

    /** A function of one argument gets it twice. */
    private static HostForm.Body host(Term.Call call, BinaryOperator<BigDecimal> exact, DoubleBinaryOperator floating) {
        return call.type().isExact()
                ? exact(call, exact)
                : a -> floating.applyAsDouble((Double) a[0], (Double) a[a.length - 1]);
    }

    private static HostForm.Body exact(Term.Call call, BinaryOperator<BigDecimal> function) {
        Function<BigDecimal, Object> fit = ExactNumbers.fitting(call);
        return a -> fit.apply(function.apply(Values.exact(a[0]), Values.exact(a[a.length - 1])));
    }

    private static BigDecimal divisor(BigDecimal value, Term.Call call) {
        if (value.signum() == 0) {
            throw Fault.DIVISION_BY_ZERO.in(call);
        }
        return value;
    }

    private static String device(Term.Call call, String exact, String floating) {
        return call.type().isExact() ? ExactNumbers.fitted(exact, call) : "v#r = " + floating + ";";
    }

    private static String division(Term.Call call, String value) {
        return "if (v#1 == 0) #DIVISION_BY_ZERO\n" + ExactNumbers.fitted(value, call);
    }
}
