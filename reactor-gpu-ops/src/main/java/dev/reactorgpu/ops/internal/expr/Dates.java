package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Functions of dates and timestamps, most of them as arithmetic on the stored integers. */
public final class Dates {
    private static final long SECONDS_IN_DAY = 86_400;
    private static final Set<String> UTC = Set.of("UTC", "Etc/UTC", "Z", "+00:00");

    private final Terms terms;
    private final Arithmetic math;

    Dates(Terms terms) {
        this.terms = terms;
        math = terms.arithmetic();
    }

    static boolean isMoment(ValueType type) {
        return type.is(Kind.DATE) || type.is(Kind.TIMESTAMP);
    }

    static boolean isZoned(ValueType type) {
        return type.arrow() instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null;
    }

    private static long unitsInDay(ValueType type) {
        return type.arrow() instanceof ArrowType.Timestamp timestamp
                ? SECONDS_IN_DAY * Types.unitsPerSecond(timestamp.getUnit())
                : 1;
    }

    ValueType common(ValueType a, ValueType b) {
        if (a.kind() == b.kind() && isZoned(a) != isZoned(b)) {
            throw terms.error(a + " and " + b + " have no common type, because only one has a time zone");
        }
        return unitsInDay(a) >= unitsInDay(b) ? a : b;
    }

    /** Checks that the stored integer counts days as the calendar of the value does. */
    private void requireCalendar(ValueType type) {
        if (type.arrow() instanceof ArrowType.Timestamp timestamp
                && isZoned(type)
                && !UTC.contains(timestamp.getTimezone())) {
            throw terms.error(
                    "calendar functions work in UTC only, but the type is " + type + ". Cast it to a timestamp in UTC");
        }
    }

    private Term moment(Term term) {
        if (term.type().is(Kind.NULL)) {
            return terms.cast(term, ValueType.DATE);
        } else if (!isMoment(term.type())) {
            throw terms.error(term + " is " + term.type() + ", but a date or a timestamp is needed");
        }
        requireCalendar(term.type());
        return term;
    }

    private Term stored(Term moment) {
        return terms.call(Op.RETYPE, ValueType.INT64, moment);
    }

    private Term fromStored(Term count, ValueType type) {
        return terms.call(Op.RETYPE, type, terms.cast(count, ValueType.integer(type.width())));
    }

    Term convert(Term term, ValueType to) {
        if (!isZoned(term.type()) || !isZoned(to)) {
            requireCalendar(term.type());
            requireCalendar(to);
        }
        long have = unitsInDay(term.type());
        long want = unitsInDay(to);
        return fromStored(
                want >= have
                        ? math.multiply(stored(term), Literal.of(want / have))
                        : math.floorDiv(stored(term), have / want),
                to);
    }

    private Term date(Term term) {
        return terms.cast(moment(term), ValueType.DATE);
    }

    /** Applies {@link Op#YEAR}, {@link Op#MONTH} or {@link Op#DAY}. */
    public Term part(Op op, Term term) {
        return terms.call(op, ValueType.INT32, date(term));
    }

    public Term quarter(Term term) {
        return terms.cast(math.divide(math.add(part(Op.MONTH, term), Literal.of(2)), Literal.of(3)), ValueType.INT32);
    }

    /** Monday is 1. Day 0 was a Thursday. */
    public Term dayOfWeek(Term term) {
        return terms.cast(
                math.add(math.floorMod(math.add(stored(date(term)), Literal.of(3)), 7), Literal.of(1)),
                ValueType.INT32);
    }

    /** The part of the time of day that counts spans of {@code seconds} and starts again after {@code count} of them. */
    public Term timePart(Term term, int seconds, int count) {
        if (!moment(term).type().is(Kind.TIMESTAMP)) {
            throw terms.error(term + " is " + term.type() + ", but a timestamp is needed");
        }
        long units = unitsInDay(term.type()) / SECONDS_IN_DAY * seconds;
        return terms.cast(math.floorMod(math.floorDiv(stored(term), units), count), ValueType.INT32);
    }

    public Term plusDays(Term value, Term days) {
        Term term = moment(value);
        Term units = math.multiply(terms.expect(days, ValueType.INT64), Literal.of(unitsInDay(term.type())));
        return fromStored(math.add(stored(term), units), term.type());
    }

    public Term plusMonths(Term term, Term months) {
        Term moved = terms.call(Op.PLUS_MONTHS, ValueType.DATE, date(term), terms.expect(months, ValueType.INT32));
        return term.type().is(Kind.TIMESTAMP) ? plusDays(term, daysBetween(term, moved)) : moved;
    }

    public Term daysBetween(Term from, Term to) {
        return math.subtract(stored(date(to)), stored(date(from)));
    }
}
