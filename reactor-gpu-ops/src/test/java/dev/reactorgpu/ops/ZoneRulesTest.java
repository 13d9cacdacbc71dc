package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ops.Expr.col;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Tag;

/** Compares zones with {@code java.time}, in all units and far beyond the listed transitions. */
class ZoneRulesTest {
    private static final Expr X = col("x");

    /** An expression, and its value in the form of a table's. */
    private record Rule(Expr expr, Function<ZonedDateTime, Object> value) {}

    private static List<Rule> rules(ZoneId zone, TimeUnit unit) {
        Function<ZonedDateTime, Object> stored = time -> SampleTimes.stored(time.toInstant(), unit);
        Period period = Period.of(0, 1, -1);
        DateTimeFormatter offset = DateTimeFormatter.ofPattern("MM-dd HH:mm:ss.SSSSSSSSS xxxxx");
        return List.of(
                new Rule(X.withoutZone(), time -> stored.apply(time.withZoneSameLocal(ZoneOffset.UTC))),
                new Rule(X.withoutZone().assumeZone(zone), time -> stored.apply(time.withLaterOffsetAtOverlap())),
                new Rule(
                        X.withoutZone().plus(Duration.ofMinutes(20)).assumeZone(zone),
                        time -> stored.apply(time.toLocalDateTime()
                                .plusMinutes(20)
                                .atZone(zone)
                                .withLaterOffsetAtOverlap())),
                new Rule(X.hour(), time -> (long) time.getHour()),
                new Rule(X.isoWeek(), time -> (long) time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)),
                new Rule(
                        X.cast(DATE).cast(new ArrowType.Timestamp(unit, zone.getId())),
                        time -> stored.apply(time.toLocalDate().atStartOfDay(zone))),
                new Rule(
                        X.truncate(DAYS),
                        time -> stored.apply(time.toLocalDate().atStartOfDay(zone))),
                new Rule(
                        X.truncate(MONTHS),
                        time -> stored.apply(
                                time.toLocalDate().withDayOfMonth(1).atStartOfDay(zone))),
                new Rule(X.truncate(HOURS), time -> stored.apply(startOfHour(time))),
                new Rule(X.plusDays(1), time -> stored.apply(time.plusDays(1))),
                new Rule(X.plusDays(-1), time -> stored.apply(time.minusDays(1))),
                new Rule(X.plus(period), time -> stored.apply(time.plus(period))),
                new Rule(X.format("%m-%d %T.%n %z"), time -> offset.format(time).replaceFirst("([+-]..):00$", "$1")));
    }

    private static ZonedDateTime startOfHour(ZonedDateTime time) {
        ZoneOffsetTransition skipped =
                time.getZone().getRules().getTransition(time.toLocalDateTime().truncatedTo(HOURS));
        return skipped != null && skipped.isGap()
                ? skipped.getInstant().atZone(time.getZone())
                : time.truncatedTo(HOURS);
    }

    private static void check(Fixture f, ZoneId zone, TimeUnit unit, int... years) {
        List<Rule> rules = rules(zone, unit);
        Object[] values = SampleTimes.around(zone, new Random(1), years).stream()
                .map(instant -> SampleTimes.stored(instant, unit))
                .toArray();
        List<List<Object>> rows = f.rows(f.column(new ArrowType.Timestamp(unit, zone.getId()), values)
                .select(IntStream.range(0, rules.size())
                        .mapToObj(i -> rules.get(i).expr().as("c" + i))
                        .toArray(Expr[]::new)));
        for (int row = 0; row < values.length; row++) {
            ZonedDateTime time = SampleTimes.instant((Long) values[row], unit).atZone(zone);
            assertThat(rows.get(row))
                    .as("%s in %s", time, unit)
                    .isEqualTo(
                            rules.stream().map(rule -> rule.value().apply(time)).toList());
        }
    }

    @OnBothBackends
    void allUnitsFollowTheRules(BackendKind kind) {
        List<ZoneId> zones = new ArrayList<>(SampleTimes.ZONES);
        Stream.of("America/Havana", "America/St_Johns", "Africa/Casablanca", "Europe/Dublin", "-09:30", "UTC")
                .forEach(name -> zones.add(ZoneId.of(name)));
        try (Fixture f = Fixture.open(kind)) {
            for (ZoneId zone : zones) {
                check(f, zone, TimeUnit.SECOND, -5_000_000, 1890, 2011, 5_000_000);
                check(f, zone, TimeUnit.MILLISECOND, 1945, 2017, 2087, 1_000_000);
                check(f, zone, TimeUnit.MICROSECOND, -290_000, 2024, 2398, 2399, 2409, 2410, 2799, 290_000);
                check(f, zone, TimeUnit.NANOSECOND, 1680, 1969, 2006, 2259);
            }
        }
    }

    @OnBothBackends
    @Tag("long")
    void everyZoneFollowsItsRules(BackendKind kind) {
        Random random = new Random(2);
        try (Fixture f = Fixture.open(kind)) {
            for (String name : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
                check(
                        f,
                        ZoneId.of(name),
                        TimeUnit.MICROSECOND,
                        1800,
                        random.nextInt(1900, 2030),
                        2023,
                        random.nextInt(2030, 4000));
            }
        }
    }
}
