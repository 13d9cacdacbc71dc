package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.time.Duration;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;

/** Arithmetic with elapsed time, in the finer unit of both sides, and the literals for it. */
public final class Durations {
    private Durations() {}

    /** In the coarsest unit that is exact, so that it leaves a timestamp's unit alone. Throws an {@link ArithmeticException} if it is too long for that. */
    public static Literal literal(Duration value) {
        TimeUnit unit = Stream.of(TimeUnit.SECOND, TimeUnit.MILLISECOND, TimeUnit.MICROSECOND)
                .filter(coarse -> value.toNanosPart() % (Moments.NANOS_IN_SECOND / Types.unitsPerSecond(coarse)) == 0)
                .findFirst()
                .orElse(TimeUnit.NANOSECOND);
        return new Literal(
                count(value.getSeconds(), value.getNano(), Types.unitsPerSecond(unit)), Moments.duration(unit));
    }

    /** The units in so many seconds and further nanoseconds, rounded down. Throws an {@link ArithmeticException} if they do not fit. */
    public static long count(long seconds, int nanos, long perSecond) {
        // The whole seconds of the smallest values do not fit on their own.
        int borrowed = seconds < 0 ? 1 : 0;
        return Math.addExact(
                Math.multiplyExact(seconds + borrowed, perSecond),
                nanos / (Moments.NANOS_IN_SECOND / perSecond) - borrowed * perSecond);
    }

    /** Whether arithmetic on these is a matter of this class. */
    static boolean areInvolved(List<Term> operands) {
        return operands.stream().anyMatch(term -> isDuration(term) || isMoment(term));
    }

    static Term add(TermBuilder t, Term left, Term right) {
        Term first = orDuration(t, left);
        Term second = orDuration(t, right);
        return isDuration(first) && isMoment(second) ? move(t, second, first, t::add) : move(t, first, second, t::add);
    }

    static Term subtract(TermBuilder t, Term left, Term right) {
        Term first = left.type().is(Kind.NULL) ? t.cast(left, right.type()) : left;
        if (!isMoment(first) || !isMoment(right)) {
            return move(t, first, orDuration(t, right), t::subtract);
        }
        ValueType type = t.common(first, right);
        Term difference = t.subtract(Moments.stored(t, t.cast(first, type)), Moments.stored(t, t.cast(right, type)));
        return type.is(Kind.DATE)
                ? difference
                : Moments.fromStored(t, difference, Moments.duration(Moments.unit(type)));
    }

    static Term multiply(TermBuilder t, Term left, Term right) {
        Term duration = isDuration(right) ? right : left;
        Term factor = isDuration(right) ? left : right;
        return onCount(t, duration, count -> t.multiply(count, t.expect(factor, ValueType.INT64)));
    }

    /** Applies integer arithmetic to the units of a duration. */
    static Term onCount(TermBuilder t, Term duration, UnaryOperator<Term> function) {
        if (!isDuration(duration)) {
            throw t.error(duration + " is " + duration.type() + ", but a number or a duration is needed");
        }
        return Moments.fromStored(t, function.apply(Moments.stored(t, duration)), duration.type());
    }

    private static Term move(TermBuilder t, Term start, Term step, BinaryOperator<Term> operation) {
        if (!isDuration(step) || !(isMoment(start) || isDuration(start))) {
            throw t.error(start + " is " + start.type() + " and " + step + " is " + step.type()
                    + ", but only a Duration or a Period moves a date or a timestamp, and only a Duration a duration");
        }
        ValueType own = start.type().is(Kind.DATE) ? Moments.timestamp(TimeUnit.MICROSECOND, null) : start.type();
        TimeUnit unit = Moments.unit(Moments.unitsInDay(own) >= Moments.unitsInDay(step.type()) ? own : step.type());
        ValueType type = Moments.inUnit(own, unit);
        Term count = operation.apply(
                Moments.stored(t, t.cast(start, type)), Moments.stored(t, t.cast(step, Moments.duration(unit))));
        return Moments.fromStored(t, count, type);
    }

    private static Term orDuration(TermBuilder t, Term term) {
        return term.type().is(Kind.NULL) ? t.cast(term, Moments.duration(TimeUnit.SECOND)) : term;
    }

    private static boolean isDuration(Term term) {
        return Moments.isDuration(term.type());
    }

    private static boolean isMoment(Term term) {
        return Moments.isMoment(term.type());
    }
}
