package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.time.Duration;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** What the functions of dates, timestamps and durations share: their types and their stored integers. A moment is a date or a timestamp. */
final class Moments {
    static final long SECONDS_IN_DAY = 86_400;
    static final long NANOS_IN_SECOND = 1_000_000_000;

    static final String CALENDAR_CUDA = """
            struct Date {
                i64 year;
                int month, day;
            };

            HELPER i64 floor_div(i64 a, i64 b) { return a / b - (a % b < 0); }

            // Years are counted from March, which puts the leap day last, in eras of 400 years.
            HELPER Date date_of(i64 days) {
                i64 era = floor_div(days + 719468, 146097);
                int in_era = days + 719468 - era * 146097;
                int year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
                int in_year = in_era - (365 * year + year / 4 - year / 100);
                int month = (5 * in_year + 2) / 153;
                return Date{era * 400 + year + (month >= 10), (month + 2) % 12 + 1, in_year - (153 * month + 2) / 5 + 1};
            }

            HELPER i64 days_of(i64 year, int month, int day) {
                year -= month <= 2;
                i64 era = floor_div(year, 400);
                int in_era = year - era * 400;
                return era * 146097 + 365 * in_era + in_era / 4 - in_era / 100 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469;
            }

            HELPER int month_length(i64 year, int month) { return days_of(year + month / 12, month % 12 + 1, 1) - days_of(year, month, 1); }
            """;

    private Moments() {}

    static ValueType timestamp(TimeUnit unit, @Nullable String zone) {
        return ValueType.of(new ArrowType.Timestamp(unit, zone));
    }

    static ValueType duration(TimeUnit unit) {
        return ValueType.of(new ArrowType.Duration(unit));
    }

    static boolean isMoment(ValueType type) {
        return type.is(Kind.DATE) || type.is(Kind.TIMESTAMP);
    }

    static boolean isDuration(ValueType type) {
        return type.arrow() instanceof ArrowType.Duration;
    }

    /** Whether both are moments, or both are durations. */
    static boolean areAlike(ValueType a, ValueType b) {
        return (isMoment(a) && isMoment(b)) || (isDuration(a) && isDuration(b));
    }

    static @Nullable String zone(ValueType type) {
        return type.arrow() instanceof ArrowType.Timestamp timestamp ? timestamp.getTimezone() : null;
    }

    static boolean isZoned(ValueType type) {
        return zone(type) != null;
    }

    /** That of a timestamp or a duration. */
    static TimeUnit unit(ValueType type) {
        return type.arrow() instanceof ArrowType.Timestamp timestamp
                ? timestamp.getUnit()
                : ((ArrowType.Duration) type.arrow()).getUnit();
    }

    static long unitsInDay(ValueType type) {
        return type.is(Kind.DATE) ? 1 : SECONDS_IN_DAY * Types.unitsPerSecond(unit(type));
    }

    /** The time that one step of the stored integer stands for. */
    static Duration tick(ValueType type) {
        return Duration.ofNanos(SECONDS_IN_DAY * NANOS_IN_SECOND / unitsInDay(type));
    }

    /** The type of a timestamp or a duration in another unit. */
    static ValueType inUnit(ValueType type, TimeUnit unit) {
        return isDuration(type) ? duration(unit) : timestamp(unit, zone(type));
    }

    static ValueType withoutZone(ValueType type) {
        return isZoned(type) ? timestamp(unit(type), null) : type;
    }

    /** The finer unit, and the zone of the first timestamp. */
    static ValueType common(TermBuilder t, ValueType a, ValueType b) {
        if (a.kind() == b.kind() && isZoned(a) != isZoned(b)) {
            throw t.error(a + " and " + b + " have no common type, because only one has a time zone."
                    + " Use assumeZone or withoutZone");
        }
        return unitsInDay(a) >= unitsInDay(b) ? a : a.is(Kind.DATE) ? b : inUnit(a, unit(b));
    }

    static Term require(TermBuilder t, Term term) {
        if (term.type().is(Kind.NULL)) {
            return t.cast(term, ValueType.DATE);
        } else if (!isMoment(term.type())) {
            throw t.error(term + " is " + term.type() + ", but a date or a timestamp is needed");
        }
        return term;
    }

    static Term stored(TermBuilder t, Term value) {
        return t.call(CastFunctions.RETYPE, ValueType.INT64, value);
    }

    static Term fromStored(TermBuilder t, Term count, ValueType type) {
        return t.call(CastFunctions.RETYPE, type, t.cast(count, ValueType.integer(type.width())));
    }
}
