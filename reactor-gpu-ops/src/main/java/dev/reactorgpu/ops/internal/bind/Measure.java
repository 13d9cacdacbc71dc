package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.ops.internal.expr.Arithmetic;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.math.BigDecimal;

/** An aggregate function as the user wrote it. It skips nulls. */
public record Measure(Kind kind, Syntax argument, String text, String name) {
    public enum Kind {
        COUNT,
        COUNT_DISTINCT,
        SUM,
        MIN,
        MAX,
        MEAN,
        VARIANCE,
        STDDEV
    }

    /** Where the function keeps what it needs. Each method gives a term for a fold over the rows of the group. */
    interface States {
        Term fold(Kernels.Fold fold, Term value);

        /** The sum of the squared distances of a float64 from its mean. */
        Term spread(Term value);

        /** How far from zero a decimal can be. */
        default BigDecimal magnitude(Term decimal) {
            return decimal.type().largest();
        }
    }

    /** Values of up to this many digits cannot overflow 38 in fewer than 10^18 rows. */
    private static final int SAFE_DIGITS = 20;

    private static final int NARROW_DIGITS = 18;

    private static final Term HALF = Term.Literal.of(BigDecimal.TEN.pow(19));

    public Measure named(String column) {
        return new Measure(kind, argument, text, column);
    }

    /** Gives the result in terms of the states. Distinct values are the caller's affair. */
    Term lower(Term value, States states) {
        Terms terms = new Terms(text);
        Arithmetic math = terms.arithmetic();
        return switch (kind) {
            case COUNT, COUNT_DISTINCT -> terms.coalesce(states.fold(Kernels.Fold.COUNT, value), Term.Literal.of(0));
            case MIN, MAX -> extreme(terms, terms.comparable(value), states);
            case SUM -> {
                Term number = math.number(value);
                Term sum = sum(terms, number, states);
                yield number.type().is(ValueType.Kind.INTEGER) ? terms.cast(sum, ValueType.INT64) : sum;
            }
            case MEAN -> mean(terms, math.number(value), states);
            case VARIANCE -> variance(terms, math.floating(value), states);
            case STDDEV -> math.sqrt(variance(terms, math.floating(value), states));
        };
    }

    /** 1 for each value that is not null, and 0 for the others. */
    static Term presence(Term value) {
        Terms terms = new Terms("a count");
        return terms.choose(terms.isNull(value), Term.Literal.of(0), Term.Literal.of(1));
    }

    private Term extreme(Terms terms, Term value, States states) {
        Kernels.Fold fold = kind == Kind.MIN ? Kernels.Fold.MIN : Kernels.Fold.MAX;
        if (value.type().is(ValueType.Kind.FLOAT)) {
            return terms.call(
                    Op.FLOAT_ORDER,
                    value.type(),
                    states.fold(fold, terms.call(Op.FLOAT_ORDER, ValueType.INT64, value)));
        }
        return value.type().is(ValueType.Kind.BOOL)
                ? terms.cast(states.fold(fold, terms.cast(value, ValueType.INT32)), ValueType.BOOL)
                : states.fold(fold, value);
    }

    /** Makes it 64 bits wide if that holds it. The cast is checked, so wrong statistics give an error and no wrong sum. */
    private Term narrowed(Term decimal, States states) {
        int scale = decimal.type().scale();
        if (decimal.type().precision() <= NARROW_DIGITS || scale > NARROW_DIGITS) {
            return decimal;
        }
        ValueType narrow = ValueType.decimal(NARROW_DIGITS, scale);
        return states.magnitude(decimal).compareTo(narrow.largest()) <= 0
                ? new Terms(text + ", against the statistics in its files").cast(decimal, narrow)
                : decimal;
    }

    /** Wide values are summed in two halves, so only the true total can overflow, whatever the order of the rows. */
    private Term sum(Terms terms, Term number, States states) {
        Arithmetic math = terms.arithmetic();
        if (number.type().is(ValueType.Kind.FLOAT)) {
            return states.fold(Kernels.Fold.SUM, math.floating(number));
        }
        Term decimal = narrowed(math.decimal(number), states);
        if (decimal.type().precision() <= SAFE_DIGITS) {
            return states.fold(Kernels.Fold.SUM, decimal);
        }
        ValueType whole = ValueType.decimal(ValueType.MAX_PRECISION, 0);
        Term digits = terms.call(Op.RETYPE, whole, decimal);
        Term low = states.fold(Kernels.Fold.SUM, terms.call(Op.REMAINDER, whole, digits, HALF));
        Term high = math.add(
                states.fold(Kernels.Fold.SUM, terms.call(Op.QUOTIENT, whole, digits, HALF)),
                terms.call(Op.QUOTIENT, whole, low, HALF));
        // The halves may differ in sign. Moving one unit down keeps the upper half in range whenever the total is.
        Term unit = terms.choose(terms.less(high, Term.Literal.of(0)), Term.Literal.of(-1), Term.Literal.of(1));
        Term total = math.add(
                math.multiply(math.subtract(high, unit), HALF),
                math.add(math.remainder(low, HALF), math.multiply(unit, HALF)));
        return terms.call(Op.RETYPE, Kernels.Fold.SUM.result(decimal.type()), total);
    }

    private Term mean(Terms terms, Term number, States states) {
        Arithmetic math = terms.arithmetic();
        Term sum = sum(terms, number, states);
        Term count = states.fold(Kernels.Fold.COUNT, number);
        ValueType type = number.type();
        if (!type.is(ValueType.Kind.DECIMAL)) {
            return math.divide(math.floating(sum), count);
        }
        int extra = Math.min(Arithmetic.EXTRA_PLACES, ValueType.MAX_PRECISION - type.precision());
        return terms.call(
                Op.DIVIDE, ValueType.decimal(type.precision() + extra, type.scale() + extra), sum, math.decimal(count));
    }

    private static Term variance(Terms terms, Term value, States states) {
        Term count = states.fold(Kernels.Fold.SUM, presence(value));
        Term one = Term.Literal.of(1);
        return terms.choose(
                terms.less(one, count),
                terms.arithmetic()
                        .divide(states.spread(value), terms.arithmetic().subtract(count, one)),
                new Term.Literal(null, ValueType.FLOAT64));
    }
}
