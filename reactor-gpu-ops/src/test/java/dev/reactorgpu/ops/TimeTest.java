package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP;
import static dev.reactorgpu.ArrowTypes.TIMESTAMP_UTC;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.FOREVER;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.NANOS;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.time.temporal.ChronoUnit.YEARS;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of time that no peer shares, the limits of the types, and the errors. */
class TimeTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Expr X = col("x");

    private static Frame instants(Fixture f, String... texts) {
        return f.column(
                TIMESTAMP_UTC,
                Stream.of(texts)
                        .map(text -> SampleTimes.micros(Instant.parse(text)))
                        .toArray());
    }

    @OnBothBackends
    void shortSpansComeTwiceWhenTheClocksGoBackAndLongOnesGrow(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame night = instants(f, "2024-10-27T00:40:00Z", "2024-10-27T01:40:00Z", "2024-03-31T01:40:00Z")
                    .with(X.atZone(BERLIN).as("x"));
            assertThat(f.values(night, X.truncate(HOURS).format("%H:%M%z")))
                    .containsExactly("02:00+02", "02:00+01", "03:00+02");
            assertThat(f.values(night, X.bucket(Duration.ofHours(2)).format("%H:%M%z")))
                    .containsExactly("02:00+02", "02:00+02", "03:00+02");
            assertThat(f.values(night, X.bucket(Duration.ofDays(1)).format("%H:%M%z")))
                    .containsExactly("00:00+02", "00:00+02", "00:00+01");
        }
    }

    @OnBothBackends
    void aGapOfHalfAnHourFindsSessions(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame clicks = instants(f, "2024-10-27T01:20:00Z", "2024-10-27T01:20:00.000001Z");
            ZonedDateTime previous = LocalDateTime.of(2024, 10, 27, 2, 50).atZone(BERLIN);
            assertThat(f.values(clicks, X.minus(previous).gt(Duration.ofMinutes(30))))
                    .containsExactly(false, true);
            assertThat(f.values(clicks, X.eq(OffsetDateTime.parse("2024-10-27T07:05+05:45"))))
                    .containsExactly(true, false);
        }
    }

    @Test
    void resultsKeepTheZoneAndTheUnitWhereTheyCan() {
        Map<Expr, String> types = Map.ofEntries(
                entry(X.plus(Duration.ofHours(1)), "timestamp(ms,Europe/Berlin)"),
                entry(X.minus(Duration.ofNanos(1)), "timestamp(ns,Europe/Berlin)"),
                entry(X.minus(Instant.EPOCH), "duration(us)"),
                entry(X.plus(lit(null)), "timestamp(ms,Europe/Berlin)"),
                entry(Expr.coalesce(X, Instant.EPOCH), "timestamp(us,Europe/Berlin)"),
                entry(X.truncate(NANOS), "timestamp(ms,Europe/Berlin)"),
                entry(X.bucket(Duration.ofNanos(1_500_000)), "timestamp(us,Europe/Berlin)"),
                entry(X.atZone(ZoneId.of("UTC+2")), "timestamp(ms,+02:00)"),
                entry(X.atZone(ZoneOffset.UTC), "timestamp(ms,UTC)"),
                entry(X.cast(DATE).assumeZone(BERLIN), "timestamp(us,Europe/Berlin)"),
                entry(X.cast(DATE).truncate(MONTHS), "date"),
                entry(X.cast(STRING).parseTimestamp("%F %T.%n%z"), "timestamp(ns,UTC)"),
                entry(lit(Instant.EPOCH.atZone(BERLIN)), "timestamp(us,Europe/Berlin)"));
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.column(new ArrowType.Timestamp(TimeUnit.MILLISECOND, "Europe/Berlin"), 0L);
            types.forEach((expr, type) -> assertThat(Types.describe(
                            frame.select(expr).schema().block().getFields().get(0)))
                    .as("%s", expr)
                    .isEqualTo(type));
        }
    }

    @OnBothBackends
    void theEndsOfATypeCanBeReadButNotPassed(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame ends = f.column(
                    new ArrowType.Timestamp(TimeUnit.NANOSECOND, "Europe/Berlin"), Long.MIN_VALUE, Long.MAX_VALUE);
            assertThat(f.rows(ends.select(
                            X.cast(STRING),
                            X.cast(STRING).cast(new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC")),
                            X.hour(),
                            X.until(Instant.EPOCH, HOURS))))
                    .containsExactly(
                            List.of("1677-09-21 01:06:11.145224192+00:53:28", Long.MIN_VALUE, 1L, 2_562_047L),
                            List.of("2262-04-12 01:47:16.854775807+02", Long.MAX_VALUE, 1L, -2_562_047L));
            Stream.of(
                            X.withoutZone(),
                            X.truncate(DAYS),
                            X.truncate(MONTHS),
                            X.plus(Duration.ofNanos(1)),
                            X.plusDays(-1),
                            X.plusDays(Long.MAX_VALUE),
                            X.plus(Period.ofYears(Integer.MIN_VALUE)),
                            X.minus(Instant.EPOCH).negate())
                    .forEach(expr -> assertOverflows(f, ends, expr));
            Frame seconds = f.column(new ArrowType.Timestamp(TimeUnit.SECOND, "Europe/Berlin"), Long.MIN_VALUE);
            Stream.of(X.hour(), X.format("%B"), X.until(X, MONTHS)).forEach(expr -> assertOverflows(f, seconds, expr));
            assertOverflows(f, f.column(DATE, (long) Integer.MIN_VALUE), X.truncate(YEARS));
            assertOverflows(f, f.column(INT64, Long.MAX_VALUE), X.fromEpoch(SECONDS));
        }
    }

    @OnBothBackends
    void aCastOutOfRangeQuotesTheValueAndTryCastGivesNull(BackendKind kind) {
        ArrowType nanos = new ArrowType.Timestamp(TimeUnit.NANOSECOND, null);
        try (Fixture f = Fixture.open(kind)) {
            Frame times = instants(f, "1970-01-01T00:00:00Z", "9999-01-01T00:00:00Z");
            for (Expr value : List.of(X, X.atZone(BERLIN))) {
                assertThatThrownBy(() -> f.values(times, value.cast(nanos)))
                        .hasMessageEndingWith("9999-01-01T00:00Z does not fit timestamp(ns).");
            }
            assertThatThrownBy(() -> f.values(
                            f.column(new ArrowType.Timestamp(TimeUnit.SECOND, null), Long.MAX_VALUE),
                            X.assumeZone(BERLIN)))
                    .hasMessageContaining("second " + Long.MAX_VALUE + " does not fit");
            assertThatThrownBy(() -> f.values(times, X.minus(Instant.EPOCH).toEpoch(NANOS)))
                    .hasMessageEndingWith("PT70380768H does not fit duration(ns).");
            assertThat(f.rows(times.select(
                            X.tryCast(nanos),
                            X.atZone(BERLIN).tryCast(nanos),
                            X.cast(STRING).tryCast(nanos))))
                    .containsExactly(List.of(0L, 3_600_000_000_000L, 0L), Arrays.asList(null, null, null));
        }
    }

    private static void assertOverflows(Fixture f, Frame frame, Expr expr) {
        assertThatThrownBy(() -> f.values(frame, expr), "%s", expr)
                .isInstanceOf(GpuException.class)
                .hasMessageContaining("Overflow in");
    }

    @OnBothBackends
    void textThatNamesNoTimeIsQuotedWithTheForm(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Stream.of(
                            "03-04-24",
                            "2023-02-29",
                            "2024-01-01T",
                            "2024-01-01 24:00:01",
                            "2024-01-01 10:00:60",
                            "2024-01-01 10:00+24",
                            "2024-01-01 10:00 CET",
                            "")
                    .forEach(text -> assertThatThrownBy(
                                    () -> f.values(f.column(STRING, "2024-01-01", text), X.cast(TIMESTAMP)))
                            .hasMessageContainingAll('"' + text + "\" does not spell", "2024-03-31 14:30:00.25+02:00"));
            Map.of("2023/366", "%Y/%j", "2024-53", "%G-%V", "13 PM", "%H %p", "10 CET", "%H %Z", "31.02.", "%d.%m.")
                    .forEach((text, pattern) -> assertThatThrownBy(
                                    () -> f.values(f.column(STRING, text), X.parseDate(pattern)))
                            .hasMessageEndingWith('"' + text
                                    + "\" does not spell a value of date. Expected the pattern \"" + pattern + "\"."));
            assertThatThrownBy(() -> f.values(f.column(STRING, "9999 1"), X.parseTimestamp("%Y %n")))
                    .hasMessageContaining("between 1677 and 2262");
        }
    }

    @OnBothBackends
    void aPatternIsOnlyData(BackendKind kind) {
        String pattern = "%%Z #r \"\\ $1 */ 100%% %Y-%m-%d %Z";
        try (Fixture f = Fixture.open(kind)) {
            Frame time = instants(f, "2024-01-07T10:00:00Z");
            assertThat(f.rows(time.select(X.format(pattern), X.format(pattern).parseDate(pattern))))
                    .containsExactly(List.of(
                            "%Z #r \"\\ $1 */ 100% 2024-01-07 UTC",
                            LocalDate.of(2024, 1, 7).toEpochDay()));
        }
    }

    @Test
    void aMistakeIsExplainedBeforeAnyRowIsRead() {
        Expr text = X.cast(STRING);
        Map<Expr, String> mistakes = Map.ofEntries(
                entry(X.format("yyyy-MM-dd"), "such as \"%Y-%m-%d\""),
                entry(text.parseTimestamp("dd.MM.yy'T'HH:mm:ss.SSSXXX"), "such as \"%d.%m.%yT%H:%M:%S.%g%z\""),
                entry(X.format("today"), "such as \"%Y-%m-%d %H:%M:%S\""),
                entry(X.format("%Y %q"), "unknown code \"%q\""),
                entry(X.format("%Y %"), "Write %% for a percent sign"),
                entry(text.parseDate("%Y-%V"), "both %G and %V"),
                entry(X.withoutZone().atZone(BERLIN), "Say with assumeZone"),
                entry(X.assumeZone(BERLIN), "Use atZone"),
                entry(X.minus(X.withoutZone()), "only one has a time zone"),
                entry(
                        X.cast(new ArrowType.Timestamp(TimeUnit.SECOND, "Mars/Tharsis"))
                                .year(),
                        "no time zone \"Mars/Tharsis\""),
                entry(X.truncate(FOREVER), "the unit Forever is none of [Nanos, "),
                entry(X.toEpoch(MONTHS), "Months differ in length"),
                entry(X.bucket(Duration.ZERO), "a positive Duration"),
                entry(X.bucket(Duration.ofSeconds(Long.MAX_VALUE)), "the width is more than"),
                entry(X.bucket(Period.of(0, 1, 1)), "either months or days"),
                entry(X.bucket(Period.ofDays(-1)), "either months or days"),
                entry(X.cast(DATE).bucket(Duration.ofHours(7)), "whole days"),
                entry(X.plus(X), "only a Duration or a Period moves"),
                entry(X.times(2), "a number or a duration is needed"));
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = instants(f, "2024-01-07T10:00:00Z");
            mistakes.forEach((expr, message) -> assertThatThrownBy(
                            () -> frame.select(expr).schema().block(), "%s", expr)
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining(message));
        }
        assertThatThrownBy(() -> lit(Duration.ofSeconds(Long.MAX_VALUE, 1)))
                .hasMessageContaining("out of a duration's range");
    }

    @OnBothBackends
    void aFilterInAZoneSkipsRowGroups(BackendKind kind, @TempDir Path folder) {
        try (Fixture f = Fixture.open(kind)) {
            Object[] hours = LongStream.range(0, 2_400)
                    .mapToObj(hour -> hour * 3_600_000_000L)
                    .toArray();
            ParquetSink.to(folder)
                    .maxFileRows(240)
                    .write(f.column(TIMESTAMP_UTC, hours).toFlux(f.rig.gpu))
                    .block();
            Frame local =
                    Frame.scan(ParquetSource.of(folder)).with(X.atZone(BERLIN).as("x"));
            LocalDate day = LocalDate.of(1970, 1, 5);
            for (Object limit : List.of(
                    day, day.atStartOfDay(BERLIN), day.atStartOfDay(BERLIN).toInstant())) {
                long before = f.rig.gpu.stats().rowsRead();
                assertThat(f.rows(local.filter(X.lt(limit)))).hasSize(95);
                assertThat(f.rig.gpu.stats().rowsRead() - before).isEqualTo(240);
            }
            assertThat(local.select(X.truncate(DAYS).format("%F"), X.hour())
                            .explain()
                            .block())
                    .contains("Europe/Berlin")
                    .hasSizeLessThan(2_000);
        }
    }
}
