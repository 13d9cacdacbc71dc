package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP_UTC;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.testing.Fields.field;
import static java.time.temporal.ChronoUnit.CENTURIES;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.DECADES;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLENNIA;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.MINUTES;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.NANOS;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.time.temporal.ChronoUnit.WEEKS;
import static java.time.temporal.ChronoUnit.YEARS;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Compares the functions of time with DuckDB's. {@link ZoneRulesTest} has the cases in which they differ on purpose. */
class TimeDuckDbTest {
    private static final Expr T = col("t");
    private static final Expr U = col("u");
    private static final Expr N = col("n");
    private static final Expr X = col("x");
    private static final String ALL_CODES =
            "%a %A %w %u %d %-d %b %h %B %m %-m %y %-y %Y %G %H %-H %I %-I %p %M %-M %S %-S %f %g %z %j %-j %U %W %V %c %x %X %T 年ü";
    private static final Map<TemporalUnit, String> UNITS = units();

    private static Map<TemporalUnit, String> units() {
        Map<TemporalUnit, String> units = new LinkedHashMap<>();
        units.put(MICROS, "microsecond");
        units.put(MILLIS, "millisecond");
        Stream.of(SECONDS, MINUTES, HOURS, DAYS, WEEKS, MONTHS, YEARS, DECADES)
                .forEach(unit -> units.put(unit, unit.toString()));
        units.put(IsoFields.QUARTER_YEARS, "quarter");
        units.put(CENTURIES, "century");
        units.put(MILLENNIA, "millennium");
        return units;
    }

    /** The columns t and u have these values in different orders, and n has small numbers. */
    private static DuckDbComparison table(ArrowType type, List<Long> values) {
        Random random = new Random(2);
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            int other = i % 2 == 0 ? Math.min(i + random.nextInt(9), values.size() - 1) : random.nextInt(values.size());
            rows.add(Arrays.asList(values.get(i), values.get(other), (long) random.nextInt(-30, 30)));
        }
        rows.add(Arrays.asList(null, values.get(0), 1L));
        rows.add(Arrays.asList(values.get(0), null, null));
        return new DuckDbComparison(Fields.schema(field("t", type), field("u", type), field("n", INT32)), rows);
    }

    private static List<Long> micros(ZoneId zone, int... years) {
        return SampleTimes.around(zone, new Random(1), years).stream()
                .map(SampleTimes::micros)
                .toList();
    }

    private static DuckDbComparison withDateParts(DuckDbComparison table) {
        return table.same(T.year(), "year(t)")
                .same(T.quarter(), "quarter(t)")
                .same(T.month(), "month(t)")
                .same(T.day(), "day(t)")
                .same(T.dayOfWeek(), "isodow(t)")
                .same(T.dayOfYear(), "dayofyear(t)")
                .same(T.isoWeek(), "week(t)")
                .same(T.isoYear(), "isoyear(t)")
                .same(T.daysUntil(U), "u::DATE - t::DATE");
    }

    private static DuckDbComparison withTimeParts(DuckDbComparison table) {
        return withDateParts(table)
                .same(T.hour(), "hour(t)")
                .same(T.minute(), "minute(t)")
                .same(T.second(), "second(t)")
                .same(T.cast(DATE), "t::DATE")
                .same(T.toEpoch(MICROS), "epoch_us(t)")
                .same(T.minus(U).toEpoch(MICROS), "epoch_us(t) - epoch_us(u)")
                .same(T.plus(Duration.ofMinutes(1441)), "t + INTERVAL 1441 MINUTE")
                .same(T.minus(Duration.ofMillis(1500)), "t - INTERVAL 1500 MILLISECOND");
    }

    @OnBothBackends
    void timestampsWithoutAZone(BackendKind kind) {
        DuckDbComparison table = withTimeParts(table(
                        TIMESTAMP,
                        micros(
                                ZoneOffset.UTC,
                                IntStream.concat(
                                                IntStream.of(3, 1582, 1900, 1969, 1970, 2100, 9998),
                                                IntStream.range(1999, 2028))
                                        .toArray())))
                .same(T.plusDays(N), "t + to_days(n)")
                .same(T.plusMonths(N), "t + to_months(n)")
                .same(T.minus(Period.of(1, 1, 30)), "t - INTERVAL '13 months 30 days'")
                .same(T.format(ALL_CODES), "strftime(t, '" + ALL_CODES + "')")
                .same(T.bucket(Duration.ofMillis(1500)), "time_bucket(INTERVAL 1500 MILLISECOND, t)")
                .same(T.bucket(Duration.ofHours(7)), "time_bucket(INTERVAL 7 HOUR, t)")
                .same(T.bucket(Period.ofWeeks(2)), "time_bucket(INTERVAL 14 DAY, t)")
                .same(T.bucket(Period.ofMonths(5)), "time_bucket(INTERVAL 5 MONTH, t)")
                .same(T.cast(STRING), "t::TEXT")
                .same(T.cast(STRING).cast(TIMESTAMP), "t");
        UNITS.forEach((unit, name) -> table.same(T.truncate(unit), "date_trunc('" + name + "', t)")
                .same(T.until(U, unit), "date_sub('" + name + "', t, u)"));
        table.check(kind);
    }

    @OnBothBackends
    void dates(BackendKind kind) {
        List<Long> days = Stream.concat(
                        LongStream.of(-100_000_000, -719_529, -719_528, -1, 0, 2_932_897, 100_000_000)
                                .boxed(),
                        micros(ZoneOffset.UTC, IntStream.range(1995, 2030).toArray()).stream()
                                .map(micros -> micros / 86_400_000_000L))
                .toList();
        String pattern = "%Y %y %G-%V %j %a %H %z";
        withDateParts(table(DATE, days))
                .same(T.plus(Period.of(0, 1, 1)), "(t + INTERVAL '1 month 1 day')::DATE")
                .same(T.plus(Duration.ofHours(36)), "t + INTERVAL 36 HOUR")
                .same(T.minus(U), "t - u")
                .same(T.until(U, MONTHS), "date_sub('month', t, u)")
                .same(T.until(U, WEEKS), "(u - t) // 7")
                .same(T.until(U, HOURS), "(u - t) * 24")
                .same(T.truncate(HOURS), "t")
                .same(T.truncate(WEEKS), "date_trunc('week', t)::DATE")
                .same(T.truncate(IsoFields.QUARTER_YEARS), "date_trunc('quarter', t)::DATE")
                .same(T.bucket(Duration.ofDays(10)), "time_bucket(INTERVAL 10 DAY, t)")
                .same(T.bucket(Period.ofYears(3)), "time_bucket(INTERVAL 3 YEAR, t)")
                .same(T.toEpoch(SECONDS), "epoch(t)::BIGINT")
                .same(T.format(pattern), "strftime(t, '" + pattern + "')")
                .check(kind);
    }

    @OnBothBackends
    void timestampsInZones(BackendKind kind) {
        for (ZoneId zone : SampleTimes.ZONES) {
            String in = "'" + zone + "'";
            DuckDbComparison table = withTimeParts(table(
                            new ArrowType.Timestamp(TimeUnit.MICROSECOND, zone.getId()),
                            micros(zone, 1985, 2011, 2017, 2024, 2500, 9000)))
                    .given("SET TimeZone = " + in)
                    .same(T.withoutZone(), "timezone(" + in + ", t)")
                    .same(T.atZone(ZoneId.of("America/St_Johns")).withoutZone(), "timezone('America/St_Johns', t)")
                    .same(
                            T.atZone(ZoneOffset.UTC).withoutZone().assumeZone(zone),
                            "timezone(" + in + ", timezone('UTC', t))")
                    .same(
                            T.withoutZone().plus(Duration.ofMinutes(20)).assumeZone(zone),
                            "(t::TIMESTAMP + INTERVAL 20 MINUTE)::TIMESTAMPTZ")
                    .same(
                            T.withoutZone()
                                    .cast(STRING)
                                    .cast(new ArrowType.Timestamp(TimeUnit.MICROSECOND, zone.getId())),
                            "t::TIMESTAMP::TEXT::TIMESTAMPTZ")
                    .same(T.ge(U.cast(DATE)), "t >= u::DATE")
                    .same(T.plusDays(1), "t + INTERVAL 1 DAY")
                    .same(T.plusMonths(N), "t + to_months(n)")
                    .same(T.bucket(Duration.ofMinutes(15)), "time_bucket(INTERVAL 15 MINUTE, t, " + in + ")")
                    .same(T.bucket(Period.ofMonths(5)), "time_bucket(INTERVAL 5 MONTH, t, " + in + ")")
                    .same(T.until(U, HOURS), "date_sub('hour', t, u)")
                    .same(T.until(U, DAYS), "date_sub('day', t::TIMESTAMP, u::TIMESTAMP)")
                    .same(T.until(U, MONTHS), "date_sub('month', t::TIMESTAMP, u::TIMESTAMP)")
                    .same(T.format(ALL_CODES + "%Z"), "strftime(t, '" + ALL_CODES + "%Z')")
                    .same(T.cast(STRING), "t::TEXT")
                    .same(T.cast(STRING).cast(TIMESTAMP_UTC), "t");
            Stream.of(MINUTES, DAYS, WEEKS, MONTHS, YEARS)
                    .forEach(unit -> table.same(T.truncate(unit), "date_trunc('" + unit + "', t)"));
            table.check(kind);
        }
    }

    @OnBothBackends
    void durationsAndCountsSince1970(BackendKind kind) {
        Expr count = T.toEpoch(MILLIS);
        table(
                        new ArrowType.Duration(TimeUnit.MILLISECOND),
                        new Random(3).longs(100, -4_000_000, 4_000_000).boxed().toList())
                .same(T.plus(U), "t + u")
                .same(T.minus(Duration.ofNanos(7_000)), "t - INTERVAL 7 MICROSECOND")
                .same(T.negate(), "-t")
                .same(T.abs(), "greatest(t, -t)")
                .same(T.times(N), "t * n")
                .same(N.times(Duration.ofMinutes(5)), "n * INTERVAL 5 MINUTE")
                .same(T.gt(Duration.ofMinutes(30)), "epoch_us(t) > 1800000000")
                .same(T.le(Duration.ofNanos(1)), "epoch_us(t) <= 0")
                .same(T.toEpoch(MINUTES), "floor(epoch(t) / 60)::BIGINT")
                .same(T.toEpoch(NANOS), "epoch_us(t) * 1000")
                .same(lit(LocalDateTime.of(2024, 2, 29, 0, 0)).plus(T), "TIMESTAMP '2024-02-29' + t")
                .same(T.plus(LocalDate.of(2024, 2, 29)), "DATE '2024-02-29' + t")
                .same(count.fromEpoch(MILLIS), "epoch_ms(epoch_ms(t))")
                .same(count.fromEpoch(NANOS), "make_timestamp_ns(epoch_ms(t))")
                .same(count.div(7.0).fromEpoch(SECONDS), "to_timestamp(epoch_ms(t) / 7.0::DOUBLE)")
                .same(N.fromEpoch(DAYS), "DATE '1970-01-01' + n")
                .same(count.fromEpoch(SECONDS).toEpoch(HOURS), "floor(epoch_ms(t) / 3600)::BIGINT")
                .check(kind);
    }

    /** Each pattern also meets the texts of the others, and texts with a character changed or left out. */
    @OnBothBackends
    void parsingByPattern(BackendKind kind) {
        Map<String, String> patterns = new LinkedHashMap<>();
        patterns.put("%Y-%m-%d", "uuuu-MM-dd");
        patterns.put("%d/%b/%Y:%H:%M:%S %z", "dd/MMM/uuuu:HH:mm:ss '+0530'");
        patterns.put("%A, %-d %B %y %I:%M %p", "EEEE, d  MMMM uu h:mm a");
        patterns.put("%Y%m%d%H%M%S.%f", "uuuuMMddHHmmss.SSSS");
        patterns.put("%Y年%m月%d日 %T.%g", "' 'uuuu年M月d日 HH:mm:ss.SS' '");
        patterns.put("%Y, week %W %w", "uuuu', week' mm '0'");
        patterns.put("%Y, week %U %w", "uuuu', week' ss '3'");
        patterns.put("%G-W%V-%u", "uuuu-'W'dd-'7'");
        patterns.put("%Y/%j", "uuuu/DDD");
        Random random = new Random(4);
        List<List<Object>> rows =
                new ArrayList<>(List.of(Arrays.asList((Object) null), List.of(""), List.of("2023-02-29")));
        for (String java : patterns.values()) {
            for (int i = 0; i < 60; i++) {
                StringBuilder text = new StringBuilder(DateTimeFormatter.ofPattern(java, Locale.US)
                        .format(Instant.ofEpochSecond(random.nextLong(-1L << 32, 1L << 33))
                                .atOffset(ZoneOffset.UTC)));
                int at = random.nextInt(text.length());
                if (i % 3 > 0) {
                    text.replace(
                            at,
                            at + 1,
                            List.of("", "0", "1", " ", "é", ":", "a").get(random.nextInt(7)));
                }
                rows.add(List.of(text.toString()));
            }
        }
        DuckDbComparison table =
                new DuckDbComparison(Fields.schema(field("x", STRING)), rows).given("SET TimeZone = 'UTC'");
        for (String pattern : patterns.keySet()) {
            String sql = "try_strptime(x, '" + pattern + "')";
            Expr fits = X.tryParseTimestamp(pattern).isNotNull();
            table.same(X.tryParseTimestamp(pattern), sql).same(Expr.when(fits, X.parseTimestamp(pattern), null), sql);
            if (!pattern.contains("%z")) {
                table.same(X.tryParseDate(pattern), sql + "::DATE")
                        .same(Expr.when(fits, X.parseDate(pattern), null), sql + "::DATE");
            }
        }
        table.check(kind);
    }

    @OnBothBackends
    void castsFromIsoText(BackendKind kind) {
        List<List<Object>> rows = Stream.of(
                        null,
                        "2024-10-27",
                        "0001-1-7 1:2:3.1234569",
                        "9999-12-31T23:59:59.999999999999",
                        "2024-02-29T24:00:00",
                        "2024-03-31 02:30",
                        "2024-10-27T02:30:00",
                        "2024-10-27T02:30:00.5Z",
                        "2024-10-27 02:30:00+02",
                        "1969-12-31 23:59:59.25-03:30",
                        "2024-10-27 02:30:00+0545",
                        " 2024-10-27 10:00:00 UTC")
                .map(text -> Arrays.<Object>asList(text))
                .toList();
        new DuckDbComparison(Fields.schema(field("x", STRING)), rows)
                .given("SET TimeZone = 'Europe/Berlin'")
                .same(X.cast(TIMESTAMP), "x::TIMESTAMP")
                .same(X.cast(new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Europe/Berlin")), "x::TIMESTAMPTZ")
                .check(kind);
    }
}
