package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Counts, sums and means. */
public final class SumAggregates {
    /** Values of up to this many digits cannot overflow 38 in fewer than 10^18 rows. */
    private static final int SAFE_DIGITS = 20;

    private static final int NARROW_DIGITS = 18;
    private static final Term HALF = Literal.of(BigDecimal.TEN.pow(19));

    public static final AggregateFunction COUNT = named("count")
            .takes(Parameter.ANY)
            .aggregates((t, state, a) -> t.coalesce(state.count(a.get(0)), Literal.of(0)));

    /** The analysis of grouping sets replaces the calls that have a meaning. */
    public static final AggregateFunction GROUPING = named("grouping")
            .takesMany(Parameter.ANY)
            .aggregates((t, state, a) -> {
                throw t.error("it needs rollup, cube or groupingSets, and takes no filter or distinct");
            });

    public static final AggregateFunction SUM = named("sum")
            .takes(Parameter.NUMBER_OR_TIME)
            .aggregates((t, state, a) -> {
                if (Moments.isDuration(a.get(0).type())) {
                    return Moments.fromStored(
                            t,
                            sum(t, state, Moments.stored(t, a.get(0))),
                            a.get(0).type());
                }
                Term sum = sum(t, state, t.number(a.get(0)));
                return a.get(0).type().is(Kind.INTEGER) ? t.cast(sum, ValueType.INT64) : sum;
            });

    public static final AggregateFunction MEAN = named("mean", "avg")
            .takes(Parameter.NUMBER_OR_TIME)
            .aggregates((t, state, a) -> {
                if (!a.get(0).type().isNumber()) {
                    return meanTime(
                            t, state, t.cast(a.get(0), typeBetween(a.get(0).type())));
                }

                Term sum = sum(t, state, a.get(0));
                Term count = state.count(a.get(0));
                ValueType type = a.get(0).type();
                if (!type.is(Kind.DECIMAL)) {
                    return t.divide(t.floating(sum), count);
                }
                int extra = Math.min(ExactNumbers.EXTRA_PLACES, ValueType.MAX_PRECISION - type.precision());
                return t.call(
                        ArithmeticFunctions.DIVIDE,
                        ValueType.decimal(type.precision() + extra, type.scale() + extra),
                        sum,
                        t.decimal(count));
            });

    private SumAggregates() {}

    /** What lies between two dates is a timestamp. */
    static ValueType typeBetween(ValueType type) {
        return type.is(Kind.DATE) ? ValueType.of(new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)) : type;
    }

    private static Term meanTime(TermBuilder t, AggregateState state, Term time) {
        Term ticks = Moments.stored(t, time);
        Term sum = sum(t, state, ticks);
        return Moments.fromStored(
                t, t.call(ArithmeticFunctions.DIVIDE, sum.type(), sum, t.decimal(state.count(ticks))), time.type());
    }

    /** Makes it 64 bits wide if that holds it. The cast is checked, so wrong statistics give an error and no wrong sum. */
    private static Term narrowed(TermBuilder t, AggregateState state, Term decimal) {
        int scale = decimal.type().scale();
        if (decimal.type().precision() <= NARROW_DIGITS || scale > NARROW_DIGITS) {
            return decimal;
        }
        ValueType narrow = ValueType.decimal(NARROW_DIGITS, scale);
        return state.magnitude(decimal).compareTo(narrow.largest()) <= 0
                ? new TermBuilder(t.source() + ", against the statistics in its files").cast(decimal, narrow)
                : decimal;
    }

    /** Wide values are summed in two halves, so only the true total can overflow, whatever the order of the rows. */
    private static Term sum(TermBuilder t, AggregateState state, Term number) {
        if (number.type().is(Kind.FLOAT)) {
            return state.sum(t.floating(number));
        }
        Term decimal = narrowed(t, state, t.decimal(number));
        if (decimal.type().precision() <= SAFE_DIGITS) {
            return state.sum(decimal);
        }
        ValueType whole = ValueType.decimal(ValueType.MAX_PRECISION, 0);
        Term digits = t.call(CastFunctions.RETYPE, whole, decimal);
        Term low = state.sum(t.call(ArithmeticFunctions.REMAINDER, whole, digits, HALF));
        Term high = t.add(
                state.sum(t.call(ArithmeticFunctions.QUOTIENT, whole, digits, HALF)),
                t.call(ArithmeticFunctions.QUOTIENT, whole, low, HALF));
        // The halves may differ in sign. Moving one unit down keeps the upper half in range whenever the total is.
        Term unit = t.choose(t.less(high, Literal.of(0)), Literal.of(-1), Literal.of(1));
        Term total =
                t.add(t.multiply(t.subtract(high, unit), HALF), t.add(t.remainder(low, HALF), t.multiply(unit, HALF)));
        return t.call(CastFunctions.RETYPE, Reducer.SUM.result(decimal.type()), total);
    }
}
