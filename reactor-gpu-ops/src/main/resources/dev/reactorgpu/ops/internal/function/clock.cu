// Stored dates and timestamps on the clocks of a zone. Clock.java does the same with java.time, and Zones.java makes the tables.
namespace calendar {

const i64 DAY = 86400, BILLION = 1000000000, FOUR_CENTURIES = 146097 * DAY, MOST_SECONDS = 10000000000000000LL;
// No zone has it.
const int NO_OFFSET = 1 << 20;

// The units are constants of the kernel, so that inlining leaves no division. The table of UTC is empty.
struct Clock {
    i64 per_day;
    Text zone;
};

// Counted from 1970, in UTC or on a local clock.
struct Moment {
    i64 second;
    int nano;
};

// The instant at which a zone's offset changes.
struct Change {
    i64 at;
    int before, after;
};

HELPER i64 floor_mod(i64 a, i64 b) {
    i64 rest = a % b;
    return rest < 0 ? rest + b : rest;
}

HELPER Moment split(Clock clock, i64 stored) {
    if (clock.per_day == 1) return Moment{stored * DAY, 0};
    i64 per_second = clock.per_day / DAY;
    return Moment{floor_div(stored, per_second), (int) (floor_mod(stored, per_second) * (BILLION / per_second))};
}

// Rounds down.
HELPER i128 join(Clock clock, Moment moment) {
    if (clock.per_day == 1) return floor_div(moment.second, DAY);
    i64 per_second = clock.per_day / DAY;
    return (i128) moment.second * per_second + moment.nano / (int) (BILLION / per_second);
}

HELPER bool fits(Clock clock, i128 stored) {
    return clock.per_day == 1 ? stored == (int) stored : clock.per_day == DAY ? magnitude(stored) <= MOST_SECONDS : is_narrow(stored);
}

HELPER int offset_of(i64 entry) { return (int) (entry & 0xfffff) - 0x80000; }

// The latest change up to a second. On the local clock, a change begins with its gap or its overlap.
HELPER Change latest_change(Text zone, i64 second, bool is_local) {
    if (zone.size == 0) return Change{0, 0, 0};
    const i64* table = (const i64*) zone.bytes;
    i64 skipped = second < table[0] ? 0 : ((second - table[0]) / FOUR_CENTURIES + 1) * FOUR_CENTURIES;
    int low = 1;
    for (int high = zone.size / 8; high - low > 1;) {
        int middle = (low + high) / 2;
        i64 start = (table[middle] >> 20) + (is_local ? min(offset_of(table[middle - 1]), offset_of(table[middle])) : 0);
        if (start <= second - skipped) low = middle; else high = middle;
    }
    return Change{(table[low] >> 20) + skipped, offset_of(table[max(low - 1, 1)]), offset_of(table[low])};
}

HELPER int offset_at(Clock clock, Moment instant) { return latest_change(clock.zone, instant.second, false).after; }

HELPER Moment plus_seconds(Moment moment, i64 seconds) { return Moment{moment.second + seconds, moment.nano}; }

HELPER Moment to_local(Clock clock, Moment instant) { return plus_seconds(instant, offset_at(clock, instant)); }

HELPER bool in_gap(Change change, Moment local) { return change.before < change.after && local.second < change.at + change.after; }

// A time in a gap moves on by the gap's length. One that occurs twice is the first, unless the second has the preferred offset.
HELPER Moment resolve(Change change, Moment local, int preferred) {
    bool first = local.second < change.at + change.before && preferred != change.after;
    return plus_seconds(local, in_gap(change, local) || first ? -change.before : -change.after);
}

HELPER Moment later_instant(Clock clock, Moment local) {
    Change change = latest_change(clock.zone, local.second, true);
    return resolve(change, local, change.after);
}

// A span that would start in a gap starts at its end.
HELPER Moment start_instant(Clock clock, Moment local, int preferred) {
    Change change = latest_change(clock.zone, local.second, true);
    return in_gap(change, local) ? Moment{change.at, 0} : resolve(change, local, preferred);
}

// Monday is 1. Day 0 was a Thursday.
HELPER int day_of_week(i64 days) { return floor_mod(days + 3, 7) + 1; }
HELPER int day_of_year(i64 days) { return days - days_of(date_of(days).year, 1, 1) + 1; }
// A week belongs to the year of its Thursday.
HELPER i64 iso_year(i64 days) { return date_of(days + 4 - day_of_week(days)).year; }
HELPER int iso_week(i64 days) { return (day_of_year(days + 4 - day_of_week(days)) + 6) / 7; }

}
