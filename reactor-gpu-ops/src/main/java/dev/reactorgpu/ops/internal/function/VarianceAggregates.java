package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.function.UnaryOperator;

/** Sample variances and covariances. Their state is a count, sums, and sums of products of deviations from the mean, because plain products would cancel. */
public final class VarianceAggregates {
    private static final Term NONE = Literal.nullOf(ValueType.FLOAT64);

    public static final AggregateFunction VARIANCE = named("variance", "var_samp")
            .takes(Parameter.FLOAT)
            .aggregates((t, state, a) -> covariance(t, state, a.get(0), a.get(0)));

    public static final AggregateFunction STDDEV = named("stddev", "stddev_samp")
            .takes(Parameter.FLOAT)
            .aggregates((t, state, a) -> t.apply(MathFunctions.SQRT, covariance(t, state, a.get(0), a.get(0))));

    public static final AggregateFunction COVARIANCE = named("covariance", "covar_samp")
            .takes(Parameter.FLOAT, Parameter.FLOAT)
            .aggregates((t, state, a) ->
                    covariance(t, state, paired(t, a.get(0), a.get(1)), paired(t, a.get(1), a.get(0))));

    public static final AggregateFunction CORRELATION = named("correlation", "corr")
            .takes(Parameter.FLOAT, Parameter.FLOAT)
            .aggregates((t, state, a) ->
                    correlation(t, state, paired(t, a.get(0), a.get(1)), paired(t, a.get(1), a.get(0))));

    private VarianceAggregates() {}

    private static Term paired(TermBuilder t, Term value, Term other) {
        return t.choose(t.isNull(other), NONE, value);
    }

    private static Term covariance(TermBuilder t, AggregateState state, Term x, Term y) {
        Term count = state.count(x);
        Term one = Literal.of(1);
        return t.choose(t.less(one, count), t.divide(products(t, state, x, x, y), t.subtract(count, one)), NONE);
    }

    private static Term correlation(TermBuilder t, AggregateState state, Term x, Term y) {
        Term spread = t.multiply(
                t.apply(MathFunctions.SQRT, products(t, state, x, x, x)),
                t.apply(MathFunctions.SQRT, products(t, state, x, y, y)));
        Term ratio = t.divide(products(t, state, x, x, y), spread);
        // Rounding can take the ratio just beyond 1, which is then its own sign. NaN stays what it is.
        Term size = t.apply(ArithmeticFunctions.ABS, ratio);
        Term bounded = t.choose(t.less(Literal.of(1.0), size), t.divide(ratio, size), ratio);
        Term undefined = t.or(List.of(
                isConstant(t, state, x),
                isConstant(t, state, y),
                t.equal(spread, Literal.of(Double.POSITIVE_INFINITY))));
        return t.choose(undefined, Literal.of(Double.NaN), bounded);
    }

    /** The deviations do not tell, since the mean of equal values may be rounded. */
    private static Term isConstant(TermBuilder t, AggregateState state, Term value) {
        return t.equal(
                state.column(Reductions.min(value), Reductions::min),
                state.column(Reductions.max(value), Reductions::max));
    }

    /** The sum of the products of two values' deviations. Both are null in the same rows as {@code counted}. */
    private static Term products(TermBuilder t, AggregateState state, Term counted, Term x, Term y) {
        Term count = state.count(counted);
        Term sumOfX = state.sum(x);
        Term sumOfY = state.sum(y);
        UnaryOperator<Term> deviation =
                value -> t.subtract(value, t.divide(Reductions.sum(value), Reductions.count(counted)));
        // Each part's deviations are moved to the mean of all parts, and can then be added.
        UnaryOperator<Term> shift =
                sum -> t.subtract(t.divide(sum, count), t.divide(Reductions.sum(sum), Reductions.sum(count)));
        return state.column(
                Reductions.sum(t.multiply(deviation.apply(x), deviation.apply(y))),
                own -> Reductions.sum(
                        t.add(own, t.multiply(count, t.multiply(shift.apply(sumOfX), shift.apply(sumOfY))))));
    }
}
