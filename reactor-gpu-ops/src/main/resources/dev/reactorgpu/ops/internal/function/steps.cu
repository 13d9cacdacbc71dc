// Steps along the calendar, and the starts of spans.
namespace calendar {

// Monday, 3 January 2000.
const i64 ORIGIN = 946857600;

HELPER i64 month_number(Date date) { return date.year * 12 + date.month - 1; }

// The day of a month, or its last if it is too short.
RARE i64 day_in_month(i64 number, int day) {
    i64 year = floor_div(number, 12);
    int month = number - year * 12 + 1;
    return days_of(year, month, day <= 28 ? day : min(day, month_length(year, month)));
}

HELPER i128 shift(Clock clock, i64 stored, i64 months, i64 days) {
    if (magnitude(months) > 1LL << 36 || magnitude(days) > 1LL << 40) return too_large();
    Moment instant = split(clock, stored);
    int offset = offset_at(clock, instant);
    if (months != 0) {
        i64 day = floor_div(instant.second + offset, DAY);
        Date date = date_of(day);
        days += day_in_month(month_number(date) + months, date.day) - day;
    }
    Moment local = plus_seconds(instant, offset + days * DAY);
    return join(clock, resolve(latest_change(clock.zone, local.second, true), local, offset));
}

// Both are on a clock without a zone.
HELPER i64 months_between(Clock clock, i64 from, i64 to) {
    i64 early = min(from, to), late = max(from, to);
    Date first = date_of(floor_div(early, clock.per_day)), last = date_of(floor_div(late, clock.per_day));
    int due = min(first.day, month_length(last.year, last.month));
    bool incomplete = last.day < due || (last.day == due && floor_mod(late, clock.per_day) < floor_mod(early, clock.per_day));
    i64 months = month_number(last) - month_number(first) - incomplete;
    return from <= to ? months : -months;
}

HELPER i128 start_of_span(Clock clock, i64 stored, i64 width) {
    Moment instant = split(clock, stored);
    int offset = offset_at(clock, instant);
    // Its magnitude is below 2^64, so this is no long division.
    i64 rest = remainder_of(stored + join(clock, Moment{offset - ORIGIN, 0}), width);
    if (rest < 0) rest += width;
    if (clock.zone.size == 0) return (i128) stored - rest;
    Moment back = split(clock, rest);
    bool borrow = instant.nano < back.nano;
    Moment local{instant.second + offset - back.second - borrow, instant.nano - back.nano + (borrow ? (int) BILLION : 0)};
    return join(clock, start_instant(clock, local, width <= clock.per_day / 24 ? offset : NO_OFFSET));
}

HELPER i128 start_of_months(Clock clock, i64 stored, i64 width) {
    i64 month = month_number(date_of(floor_div(to_local(clock, split(clock, stored)).second, DAY)));
    i64 day = day_in_month(month - floor_mod(month - 2000 * 12, width), 1);
    return join(clock, start_instant(clock, Moment{day * DAY, 0}, NO_OFFSET));
}

}
