package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;

/** The types of arithmetic: float64 if either side is a float, else a decimal if either side is one, else int64. */
public final class Arithmetic {
    /** The places that a quotient of decimals has beyond those of its operands. */
    public static final int EXTRA_PLACES = 6;

    private final Terms terms;

    Arithmetic(Terms terms) {
        this.terms = terms;
    }

    static ValueType common(Term left, Term right) {
        if (left.type().is(Kind.INTEGER) && right.type().is(Kind.INTEGER)) {
            for (int width = 1; width <= 8; width *= 2) {
                ValueType type = ValueType.integer(width);
                if (type.holds(left.type()) && type.holds(right.type())) {
                    return type;
                }
            }
        }
        int scale = Math.max(left.type().scale(), right.type().scale());
        return ValueType.decimal(Math.max(wholeDigits(left), wholeDigits(right)) + scale, scale);
    }

    /** An integer literal counts with the digits that it has, so that {@code 1 - discount} stays narrow. */
    private static int wholeDigits(Term term) {
        return term instanceof Literal literal && literal.value() instanceof Long value
                ? BigDecimal.valueOf(value).precision()
                : term.type().precision() - term.type().scale();
    }

    public Term decimal(Term exact) {
        return exact.type().is(Kind.DECIMAL) ? exact : terms.cast(exact, ValueType.decimal(wholeDigits(exact), 0));
    }

    public Term number(Term term) {
        if (term.type().is(Kind.NULL)) {
            return terms.cast(term, ValueType.INT64);
        } else if (!term.type().isNumber()) {
            throw terms.error(term + " is " + term.type() + ", but a number is needed");
        }
        return terms.comparable(term);
    }

    public Term floating(Term term) {
        return terms.cast(number(term), ValueType.FLOAT64);
    }

    public Term add(Term left, Term right) {
        return apply(Op.ADD, left, right);
    }

    public Term subtract(Term left, Term right) {
        return apply(Op.SUBTRACT, left, right);
    }

    public Term multiply(Term left, Term right) {
        return apply(Op.MULTIPLY, left, right);
    }

    public Term divide(Term left, Term right) {
        return apply(Op.DIVIDE, left, right);
    }

    public Term remainder(Term left, Term right) {
        return apply(Op.REMAINDER, left, right);
    }

    private Term apply(Op op, Term first, Term second) {
        Term left = number(first);
        Term right = number(second);
        if (left.type().is(Kind.FLOAT) || right.type().is(Kind.FLOAT)) {
            return terms.call(op, ValueType.FLOAT64, floating(left), floating(right));
        } else if (left.type().is(Kind.INTEGER) && right.type().is(Kind.INTEGER)) {
            return terms.call(
                    op == Op.DIVIDE ? Op.QUOTIENT : op,
                    ValueType.INT64,
                    terms.cast(left, ValueType.INT64),
                    terms.cast(right, ValueType.INT64));
        }
        return decimals(op, decimal(left), decimal(right));
    }

    private Term decimals(Op op, Term left, Term right) {
        ValueType common = common(left, right);
        if (op == Op.MULTIPLY) {
            int scale = left.type().scale() + right.type().scale();
            if (scale > ValueType.MAX_PRECISION) {
                throw terms.error("the product would have " + scale
                        + " places, and a decimal has at most 38. Round an operand first");
            }
            return terms.call(
                    op, ValueType.decimal(left.type().precision() + right.type().precision(), scale), left, right);
        } else if (op == Op.DIVIDE) {
            int scale = Math.min(ValueType.MAX_PRECISION, common.scale() + EXTRA_PLACES);
            return terms.call(
                    op, ValueType.decimal(wholeDigits(left) + right.type().scale() + scale, scale), left, right);
        }
        ValueType type = op == Op.REMAINDER ? common : ValueType.decimal(common.precision() + 1, common.scale());
        return terms.call(op, type, terms.cast(left, common), terms.cast(right, common));
    }

    /** Applies {@link Op#NEGATE} or {@link Op#ABS}. */
    public Term sign(Op op, Term value) {
        Term term = number(value);
        ValueType type = term.type().is(Kind.INTEGER)
                ? ValueType.INT64
                : term.type().is(Kind.FLOAT) ? ValueType.FLOAT64 : term.type();
        return terms.call(op, type, terms.cast(term, type));
    }

    public Term sqrt(Term value) {
        return terms.call(Op.SQRT, ValueType.FLOAT64, floating(value));
    }

    public Term round(Term value, int places) {
        if (places < 0 || places > ValueType.MAX_PRECISION) {
            throw terms.error("the number of places must be from 0 to 38");
        }
        Term term = number(value);
        ValueType type = term.type();
        if (type.isExact()) {
            return places >= type.scale()
                    ? term
                    : terms.cast(term, ValueType.decimal(type.precision() - type.scale() + places + 1, places));
        }
        Term unit = Literal.of(Conversions.powerOfTen(places));
        Term scaled = multiply(term, unit);
        // From 2^52 on a float has no fraction, and scaling it back would only add error.
        return terms.choose(
                terms.less(sign(Op.ABS, scaled), Literal.of(0x1p52)),
                divide(terms.call(Op.ROUND, ValueType.FLOAT64, scaled), unit),
                floating(term));
    }

    /** Applies {@link Op#FLOOR} or {@link Op#CEIL}. */
    public Term whole(Op op, Term value) {
        Term term = number(value);
        if (term.type().is(Kind.FLOAT)) {
            return terms.call(op, ValueType.FLOAT64, floating(term));
        } else if (term.type().scale() == 0) {
            return term;
        }
        Term nearest = round(term, 0);
        Term wrongWay = op == Op.FLOOR ? terms.less(term, nearest) : terms.less(nearest, term);
        return terms.cast(
                add(
                        nearest,
                        terms.choose(
                                wrongWay,
                                Literal.of(BigDecimal.valueOf(op == Op.FLOOR ? -1 : 1)),
                                Literal.of(BigDecimal.ZERO))),
                nearest.type());
    }

    /** The remainder of a division by a positive number that is never negative itself. */
    Term floorMod(Term value, long divisor) {
        return remainder(add(remainder(value, Literal.of(divisor)), Literal.of(divisor)), Literal.of(divisor));
    }

    Term floorDiv(Term value, long divisor) {
        Term rest = remainder(value, Literal.of(divisor));
        return subtract(
                divide(value, Literal.of(divisor)),
                terms.choose(terms.less(rest, Literal.of(0)), Literal.of(1), Literal.of(0)));
    }
}
