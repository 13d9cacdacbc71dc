package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.AggregateFunction.Bins;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Quantiles. The values are counted in bins, and the one with a given rank is in the first bin whose running count reaches that. */
public final class QuantileAggregates {
    /** Ranks are computed in decimals, so that 0.07 of 100 values are 7 and not a little more. */
    private static final ValueType FRACTION = ValueType.decimal(19, 18);

    private static final Term ONE = Literal.of(1);

    /** A bin has the floats that agree in the first 7 of the significand's 52 bits, and so differ by less than 2^-7 of the smaller. */
    private static final long LEADING_BITS = -1L << 45;

    /** Subnormal floats have fewer bits to lose, so they keep all. */
    public static final Primitive COARSE = FunctionBuilder.internal("coarse")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Math.abs((Double) a[0]) >= Double.MIN_NORMAL
                    ? (Object) Double.longBitsToDouble(Double.doubleToLongBits((Double) a[0]) & LEADING_BITS)
                    : a[0])
            .onDevice(CudaForm.value("fabs(v#0) >= " + Double.MIN_NORMAL
                    + " ? __longlong_as_double(__double_as_longlong(v#0) & " + LEADING_BITS + "LL) : v#0"));

    /** Goes a {@link #FRACTION} of the way from one value up to another. As in DuckDB, decimals are cut off and ticks are rounded. */
    public static final Primitive INTERPOLATE = FunctionBuilder.internal("interpolate")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                BigDecimal low = Values.exact(a[0]);
                BigDecimal exact = low.add(Values.exact(a[1]).subtract(low).multiply((BigDecimal) a[2]));
                return call.type().is(Kind.DECIMAL)
                        ? exact.setScale(call.type().scale(), RoundingMode.DOWN)
                        : (Object) exact.setScale(0, RoundingMode.HALF_UP).longValue();
            })
            .onDevice(CudaForm.statements(
                    call -> "v#r = interpolate(v#0, v#1, (u64) v#2, "
                            + call.type().is(Kind.DECIMAL) + ");",
                    """
                    RARE i128 interpolate(i128 low, i128 high, u64 fraction, bool cut) {
                        const u64 unit = 1000000000000000000ULL;
                        u128 distance = (u128) high - (u128) low;
                        u128 units = unsigned_quotient(distance, unit);
                        u128 part = (distance - units * unit) * fraction;
                        u128 whole = unsigned_quotient(part, unit);
                        u64 rest = (u64) (part - whole * unit);
                        i128 below = (i128) ((u128) low + units * fraction + whole);
                        return below + (cut ? rest != 0 && below < 0 : 2 * rest + (below >= 0) > unit);
                    }
                    """));

    public static final AggregateFunction MEDIAN =
            AggregateFunction.of(named("median").takes(Parameter.ANY), Quantile.MEDIAN);

    public static final AggregateFunction QUANTILE = AggregateFunction.of(
            named("quantile", "quantile_cont").takes(Parameter.ANY, Parameter.FLOAT), Quantile.INTERPOLATED);

    public static final AggregateFunction QUANTILE_DISCRETE = AggregateFunction.of(
            named("quantile_discrete", "quantile_disc").takes(Parameter.COMPARABLE, Parameter.FLOAT),
            Quantile.DISCRETE);

    public static final AggregateFunction APPROX_QUANTILE = AggregateFunction.of(
            named("approx_quantile").takes(Parameter.COMPARABLE, Parameter.FLOAT), Quantile.APPROXIMATE);

    private QuantileAggregates() {}

    private enum Quantile implements AggregateFunction.Binned {
        MEDIAN,
        INTERPOLATED,
        DISCRETE,
        APPROXIMATE;

        /** An error that is relative to a time since 1970 would be months, so only numbers share bins. */
        @Override
        public Term bin(TermBuilder t, Term value, boolean distinct) {
            return this == APPROXIMATE && value.type().isNumber() && !distinct
                    ? t.call(COARSE, ValueType.FLOAT64, t.floating(value))
                    : t.comparable(value);
        }

        @Override
        public Function<AggregateState, Term> declare(TermBuilder t, Bins bins, List<Term> a) {
            ValueType type = a.get(0).type();
            Term fraction = fraction(t, this == MEDIAN ? Literal.of(0.5) : a.get(1));
            boolean interpolates = type.isNumber()
                    || List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TICKS, Kind.NULL).contains(type.kind());
            if (this == INTERPOLATED && !interpolates) {
                throw t.error(a.get(0) + " is " + type + ", which cannot be interpolated. Use quantileDiscrete");
            } else if (interpolates && (this == MEDIAN || this == INTERPOLATED)) {
                return interpolated(t, bins, type, fraction);
            }
            Term value = this == APPROXIMATE
                    ? bins.state().column(Reductions.min(t.key(bins.value())), Reductions::min)
                    : bins.key();
            return atRank(
                    t, bins, value, t.lessOrEqual(t.multiply(bins.totalWeight(), fraction), bins.runningWeight()));
        }
    }

    private static Term fraction(TermBuilder t, Term argument) {
        if (!(argument instanceof Literal literal
                && literal.value() instanceof Double value
                && value >= 0
                && value <= 1)) {
            throw t.error(argument + " must be a constant from 0 to 1");
        }
        return new Literal(BigDecimal.valueOf(value).setScale(FRACTION.scale(), RoundingMode.HALF_UP), FRACTION);
    }

    private static Function<AggregateState, Term> atRank(TermBuilder t, Bins bins, Term value, Term reached) {
        Term candidate =
                t.choose(t.and(t.less(Literal.of(0), bins.weight()), reached), value, Literal.nullOf(value.type()));
        return state -> state.column(Reductions.min(candidate), Reductions::min);
    }

    private static Function<AggregateState, Term> interpolated(
            TermBuilder t, Bins bins, ValueType type, Term fraction) {
        UnaryOperator<Term> position = count -> t.multiply(t.subtract(count, ONE), fraction);
        Term total = bins.totalWeight();
        Term running = bins.runningWeight();
        Function<AggregateState, Term> below = atRank(t, bins, bins.key(), t.less(position.apply(total), running));
        Function<AggregateState, Term> above =
                atRank(t, bins, bins.key(), t.lessOrEqual(position.apply(total), t.subtract(running, ONE)));
        return state -> {
            Term count = state.column(Reductions.max(total), Reductions::max);
            return between(t, type, below.apply(state), above.apply(state), t.remainder(position.apply(count), ONE));
        };
    }

    private static Term between(TermBuilder t, ValueType type, Term low, Term high, Term fraction) {
        if (type.is(Kind.INTEGER) || type.is(Kind.FLOAT) || type.is(Kind.NULL)) {
            // The distance between the two could overflow.
            Term mixed = t.add(
                    t.multiply(t.floating(low), t.floating(t.subtract(ONE, fraction))),
                    t.multiply(t.floating(high), t.floating(fraction)));
            return t.choose(t.equal(low, high), t.floating(low), mixed);
        }
        ValueType result = SumAggregates.typeBetween(type);
        return t.call(INTERPOLATE, result, t.cast(low, result), t.cast(high, result), fraction);
    }
}
