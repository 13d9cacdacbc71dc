package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Term;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * A unit that a user names, as {@code TemporalUnit.toString} spells it.
 *
 * @param months 0 for a unit of fixed length, which is one up to a week
 */
record CalendarUnit(TemporalUnit unit, int months) {
    private static final List<CalendarUnit> ALL = Stream.concat(
                    EnumSet.range(ChronoUnit.NANOS, ChronoUnit.WEEKS).stream().map(unit -> new CalendarUnit(unit, 0)),
                    Stream.of(
                            new CalendarUnit(ChronoUnit.MONTHS, 1),
                            new CalendarUnit(IsoFields.QUARTER_YEARS, 3),
                            new CalendarUnit(ChronoUnit.YEARS, 12),
                            new CalendarUnit(ChronoUnit.DECADES, 120),
                            new CalendarUnit(ChronoUnit.CENTURIES, 1_200),
                            new CalendarUnit(ChronoUnit.MILLENNIA, 12_000)))
            .toList();

    static CalendarUnit of(TermBuilder t, Term name) {
        String text = (String) t.constant(name);
        return ALL.stream()
                .filter(known -> known.unit.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> t.error("the unit " + text + " is none of "
                        + ALL.stream().map(CalendarUnit::unit).toList()));
    }

    Duration length(TermBuilder t) {
        if (months > 0) {
            throw t.error(unit + " differ in length, so the unit can be Weeks at most");
        }
        return unit.getDuration();
    }
}
