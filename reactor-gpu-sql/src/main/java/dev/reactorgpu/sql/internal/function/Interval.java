package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.sql.internal.parser.Name;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQL's interval, while a query is analysed: months and days on the calendar, and elapsed time. No column has this type. A part that it lacks is null. */
public record Interval(
        @Nullable Term months,
        @Nullable Term days,
        @Nullable Term time) {
    private static final Map<String, TemporalUnit> UNITS = Map.ofEntries(
            Map.entry("millennium", ChronoUnit.MILLENNIA),
            Map.entry("century", ChronoUnit.CENTURIES),
            Map.entry("decade", ChronoUnit.DECADES),
            Map.entry("year", ChronoUnit.YEARS),
            Map.entry("quarter", IsoFields.QUARTER_YEARS),
            Map.entry("month", ChronoUnit.MONTHS),
            Map.entry("week", ChronoUnit.WEEKS),
            Map.entry("day", ChronoUnit.DAYS),
            Map.entry("hour", ChronoUnit.HOURS),
            Map.entry("minute", ChronoUnit.MINUTES),
            Map.entry("second", ChronoUnit.SECONDS),
            Map.entry("millisecond", ChronoUnit.MILLIS),
            Map.entry("microsecond", ChronoUnit.MICROS),
            Map.entry("nanosecond", ChronoUnit.NANOS));

    /** The fields of a literal such as {@code '1 2:30' DAY TO MINUTE}. */
    private static final List<String> FIELDS = List.of("year", "month", "day", "hour", "minute", "second");

    private static final String NUMBER = "[+-]?[0-9]{1,18}(?:\\.[0-9]{1,9})?";
    private static final Pattern PART =
            Pattern.compile("\\G\\s*(?:([+-]?)([0-9]+:[0-9:.]+)|(" + NUMBER + ")\\s*([a-zA-Z]+))\\s*");
    private static final Interval NONE = new Interval(null, null, null);

    static TemporalUnit unit(String name) {
        TemporalUnit unit = UNITS.get(name.toLowerCase(Locale.ROOT).replaceFirst("s$", ""));
        if (unit == null) {
            throw new GpuException(new Name(name, false).unknown("unit", new TreeSet<>(UNITS.keySet())));
        }
        return unit;
    }

    public static Interval of(TermBuilder t, Term count, String unitName) {
        TemporalUnit unit = unit(unitName);
        Duration length = unit.getDuration();
        if (unit.isTimeBased() && count instanceof Literal literal && literal.value() instanceof BigDecimal fraction) {
            BigDecimal nanos = fraction.multiply(BigDecimal.valueOf(length.toNanos()));
            return of(t, t.cast(Literal.of(nanos), ValueType.INT64), "nanosecond");
        }
        Term whole = t.expect(count, ValueType.INT64);
        if (unit.isTimeBased()) {
            return new Interval(
                    null,
                    null,
                    whole instanceof Literal literal && literal.value() instanceof Long constant
                            ? Literals.of(length.multipliedBy(constant)).literal()
                            : t.multiply(Literals.of(length).literal(), whole));
        }
        long months = length.dividedBy(ChronoUnit.MONTHS.getDuration());
        return months > 0
                ? new Interval(t.multiply(whole, Literal.of(months)), null, null)
                : new Interval(null, t.multiply(whole, Literal.of(length.toDays())), null);
    }

    /** Reads text such as {@code 1 day 2 hours} or {@code 1 day 02:30:00}. */
    public static Interval parse(TermBuilder t, String text) {
        Interval sum = NONE;
        Matcher part = PART.matcher(text);
        int end = 0;
        for (; part.find(); end = part.end()) {
            sum = sum.plus(
                    t,
                    part.group(2) == null
                            ? of(t, number(part.group(3)), part.group(4))
                            : parse(
                                    t,
                                    part.group(1) + part.group(2),
                                    "hour",
                                    part.group(2).split(":").length == 2 ? "minute" : "second"));
        }
        if (end == 0 || end < text.length()) {
            throw t.error(Fault.quote(text) + " is not an interval such as '1 day 2 hours'");
        }
        return sum;
    }

    /** Reads a number for each field from the first to the last. A sign in front counts for all. */
    public static Interval parse(TermBuilder t, String text, String first, String last) {
        List<String> fields =
                first.equals(last) ? List.of(first) : FIELDS.subList(FIELDS.indexOf(first), FIELDS.indexOf(last) + 1);
        String sign = text.strip().startsWith("-") ? "-" : "";
        List<String> numbers = List.of(text.strip().replaceFirst("^[+-]", "").split("[- :]", -1));
        if (numbers.size() != fields.size() || !numbers.stream().allMatch(number -> number.matches(NUMBER))) {
            throw t.error(Fault.quote(text) + " is not a number for each of " + fields);
        }
        return IntStream.range(0, fields.size())
                .mapToObj(i -> of(t, number(sign + numbers.get(i)), fields.get(i)))
                .reduce(NONE, (sum, next) -> sum.plus(t, next));
    }

    private static Term number(String numeral) {
        return numeral.contains(".") ? Literal.of(new BigDecimal(numeral)) : Literal.of(Long.parseLong(numeral));
    }

    public Interval plus(TermBuilder t, Interval other) {
        return new Interval(sum(t, months, other.months), sum(t, days, other.days), sum(t, time, other.time));
    }

    private static @Nullable Term sum(TermBuilder t, @Nullable Term first, @Nullable Term second) {
        return first == null ? second : second == null ? first : t.add(first, second);
    }

    public Interval times(TermBuilder t, Term factor) {
        Term whole = t.expect(factor, ValueType.INT64);
        return new Interval(product(t, months, whole), product(t, days, whole), product(t, time, whole));
    }

    private static @Nullable Term product(TermBuilder t, @Nullable Term part, Term factor) {
        return part == null ? null : t.multiply(part, factor);
    }

    /** Moves a date or a timestamp, or lengthens a duration. */
    public Term addTo(TermBuilder t, Term value) {
        if (value.type().is(Kind.TICKS)) {
            return t.add(value, toDuration(t));
        }
        Term moved = SqlTypes.moment(t, value);
        if (months != null) {
            moved = call(t, "plus_period", moved, months, days == null ? Literal.of(0) : days);
        } else if (days != null) {
            moved = call(t, "plus_days", moved, days);
        }
        return time == null ? moved : t.add(moved, time);
    }

    /** A day counts as 24 hours. */
    public Term toDuration(TermBuilder t) {
        if (months != null) {
            throw t.error(
                    "an interval of months or years is supported only where it is added to a date or a timestamp");
        }
        return requireNonNull(
                sum(t, time, product(t, days, Literals.of(Duration.ofDays(1)).literal())));
    }

    /** The start of the span of this width that a time lies in. */
    public Term bucket(TermBuilder t, Term value) {
        return time != null
                ? call(t, "bucket", value, toDuration(t))
                : call(
                        t,
                        "bucket_period",
                        value,
                        months == null ? Literal.of(0) : months,
                        days == null ? Literal.of(0) : days);
    }
}
