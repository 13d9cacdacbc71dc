package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;
import static dev.reactorgpu.sql.internal.function.Definitions.text;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.sql.internal.parser.Name;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** SQL's functions of dates and timestamps. */
final class TimeFunctions {
    private static final Map<String, String> PARTS = Map.ofEntries(
            Map.entry("year", "year"),
            Map.entry("quarter", "quarter"),
            Map.entry("month", "month"),
            Map.entry("week", "iso_week"),
            Map.entry("day", "day"),
            Map.entry("hour", "hour"),
            Map.entry("minute", "minute"),
            Map.entry("second", "second"),
            Map.entry("dow", "dayofweek"),
            Map.entry("dayofweek", "dayofweek"),
            Map.entry("isodow", "isodow"),
            Map.entry("doy", "day_of_year"),
            Map.entry("dayofyear", "day_of_year"),
            Map.entry("isoyear", "iso_year"),
            Map.entry("epoch", "epoch"),
            Map.entry("millisecond", "millisecond"),
            Map.entry("microsecond", "microsecond"));

    /** PostgreSQL's codes, and those of {@code strftime} for them. */
    private static final Map<String, String> CODES = Map.ofEntries(
            Map.entry("YYYY", "%Y"),
            Map.entry("YY", "%y"),
            Map.entry("MM", "%m"),
            Map.entry("Mon", "%b"),
            Map.entry("DDD", "%j"),
            Map.entry("DD", "%d"),
            Map.entry("Dy", "%a"),
            Map.entry("HH24", "%H"),
            Map.entry("HH12", "%I"),
            Map.entry("MI", "%M"),
            Map.entry("SS", "%S"),
            Map.entry("MS", "%g"),
            Map.entry("US", "%f"),
            Map.entry("AM", "%p"),
            Map.entry("%", "%%"));

    private static final Pattern CODE =
            Pattern.compile("YYYY|HH24|HH12|DDD|Mon(?!th)|YY|MM|DD|Dy|MI|SS|MS|US|AM|%|\\p{L}+");

    private TimeFunctions() {}

    static void define(Definitions functions) {
        defineParts(functions);
        functions.define("date", 1, (t, a) -> SqlTypes.cast(t, a.get(0), ValueType.DATE));
        functions.define(
                "date_trunc", 2, (t, a) -> call(t, "truncate", SqlTypes.moment(t, a.get(1)), unit(t, a.get(0))));
        functions.define(
                "last_day",
                1,
                (t, a) -> call(
                        t,
                        "plus_period",
                        call(t, "truncate", t.cast(a.get(0), ValueType.DATE), Literal.of("Months")),
                        Literal.of(1),
                        Literal.of(-1)));
        functions.define(
                "date_sub",
                3,
                (t, a) -> call(
                        t, "until", SqlTypes.moment(t, a.get(1)), SqlTypes.moment(t, a.get(2)), unit(t, a.get(0))));
        functions.define("date_diff", 3, TimeFunctions::boundaries);
        functions.define(
                "timezone",
                2,
                (t, a) -> SqlTypes.hasZone(a.get(1).type())
                        ? call(t, "without_zone", call(t, "at_zone", a.get(1), a.get(0)))
                        : call(t, "assume_zone", a.get(1), a.get(0)));
        functions.alias("strptime", "parse_timestamp");
        functions.alias("try_strptime", "try_parse_timestamp");
        functions.define("to_char", 2, (t, a) -> call(t, "format", a.get(0), pattern(t, a.get(1))));
        functions.define("to_date", 2, (t, a) -> call(t, "parse_date", a.get(0), pattern(t, a.get(1))));
        functions.define(
                "to_timestamp",
                1,
                2,
                (t, a) -> a.size() == 1
                        ? call(t, "from_epoch", a.get(0), Literal.of("Seconds"))
                        : call(t, "parse_timestamp", a.get(0), pattern(t, a.get(1))));
    }

    private static void defineParts(Definitions functions) {
        functions.define("date_part", 2, (t, a) -> {
            String part = text(t, a.get(0)).toLowerCase(Locale.ROOT);
            String function = PARTS.get(part.replaceFirst("s$", ""));
            if (function == null) {
                throw new GpuException(new Name(part, false).unknown("date part", new TreeSet<>(PARTS.keySet())));
            }
            return SqlFunctions.apply(t, function, SqlTypes.moment(t, a.get(1)));
        });
        functions.alias("week weekofyear", "iso_week");
        functions.alias("dayofmonth", "day");
        functions.alias("isodow", "day_of_week");
        functions.define(
                "dayofweek weekday", 1, (t, a) -> t.remainder(call(t, "day_of_week", a.get(0)), Literal.of(7)));
        functions.define("dayname", 1, (t, a) -> call(t, "format", a.get(0), Literal.of("%A")));
        functions.define("monthname", 1, (t, a) -> call(t, "format", a.get(0), Literal.of("%B")));
        functions.define("millisecond", 1, (t, a) -> withinMinute(t, a.get(0), "Millis", 60_000));
        functions.define("microsecond", 1, (t, a) -> withinMinute(t, a.get(0), "Micros", 60_000_000));
        functions.define(
                "epoch", 1, (t, a) -> t.divide(call(t, "to_epoch", a.get(0), Literal.of("Micros")), Literal.of(1e6)));
        functions.define("epoch_us", 1, (t, a) -> call(t, "to_epoch", a.get(0), Literal.of("Micros")));
        functions.define("epoch_ns", 1, (t, a) -> call(t, "to_epoch", a.get(0), Literal.of("Nanos")));
        functions.define(
                "epoch_ms",
                1,
                (t, a) -> a.get(0).type().isNumber()
                        ? call(t, "without_zone", call(t, "from_epoch", a.get(0), Literal.of("Millis")))
                        : call(t, "to_epoch", a.get(0), Literal.of("Millis")));
    }

    private static Term withinMinute(TermBuilder t, Term time, String unit, long inMinute) {
        Term size = Literal.of(inMinute);
        return t.remainder(t.add(t.remainder(call(t, "to_epoch", time, Literal.of(unit)), size), size), size);
    }

    /** How many starts of a unit lie between two times. Weeks count whole, as in DuckDB. */
    private static Term boundaries(TermBuilder t, List<Term> a) {
        Term unit = unit(t, a.get(0));
        Term step = t.constant(unit).equals("Weeks") ? Literal.of("Days") : unit;
        return call(
                t,
                "until",
                call(t, "truncate", SqlTypes.moment(t, a.get(1)), step),
                call(t, "truncate", SqlTypes.moment(t, a.get(2)), step),
                unit);
    }

    private static Term unit(TermBuilder t, Term name) {
        return Literal.of(Interval.unit(text(t, name)).toString());
    }

    private static Term pattern(TermBuilder t, Term postgres) {
        return Literal.of(CODE.matcher(text(t, postgres)).replaceAll(found -> {
            String code = CODES.get(found.group());
            if (code == null) {
                throw t.error("the code " + found.group() + " is not supported. The codes are "
                        + new TreeSet<>(CODES.keySet()) + ", and strftime has more");
            }
            return code;
        }));
    }
}
