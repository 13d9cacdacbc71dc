package dev.reactorgpu.ops;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.reactorgpu.internal.host.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;

/** Seeded instants at which calendars and zones are awkward. */
final class SampleTimes {
    /** Changes of an hour, of half an hour, at midnight and of a whole day, and an offset of 45 minutes. */
    static final List<ZoneId> ZONES = Stream.of(
                    "Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia", "Asia/Kathmandu")
            .map(ZoneId::of)
            .toList();

    private SampleTimes() {}

    /** For each year: its start, the end of February, any time, and some times around the next two transitions. */
    static List<Instant> around(ZoneId zone, Random random, int... years) {
        List<Instant> instants = new ArrayList<>();
        for (int year : years) {
            Instant start = LocalDate.of(year, 1, 1).atStartOfDay(zone).toInstant();
            instants.addAll(List.of(start, start.minusNanos(1), near(start, random, 4 * 86_400)));
            instants.add(near(start.plus(59, DAYS), random, 86_400));
            instants.add(near(start, random, 365 * 86_400));
            ZoneOffsetTransition next = zone.getRules().nextTransition(start);
            for (int i = 0; i < 3 && next != null; i++) {
                Instant at = next.getInstant();
                instants.addAll(
                        List.of(at, at.minusNanos(1), at.plus(next.getDuration().abs())));
                Stream.of(1_800, 3_600, 7_200, 86_400).forEach(reach -> instants.add(near(at, random, reach)));
                Stream.of(-1, 1).forEach(days -> instants.add(near(at.plus(days, DAYS), random, 3_600)));
                next = zone.getRules().nextTransition(at);
            }
        }
        return instants;
    }

    private static Instant near(Instant instant, Random random, int seconds) {
        return instant.plusSeconds(random.nextInt(-seconds, seconds)).plusNanos(random.nextInt(1_000_000_000));
    }

    /** Rounded down. */
    static long stored(Instant instant, TimeUnit unit) {
        return BigDecimal.valueOf(instant.getNano(), 9)
                .add(BigDecimal.valueOf(instant.getEpochSecond()))
                .multiply(BigDecimal.valueOf(Types.unitsPerSecond(unit)))
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
    }

    static Instant instant(long stored, TimeUnit unit) {
        long perSecond = Types.unitsPerSecond(unit);
        return Instant.ofEpochSecond(stored / perSecond, stored % perSecond * (1_000_000_000 / perSecond));
    }

    static long micros(Instant instant) {
        return stored(instant, TimeUnit.MICROSECOND);
    }
}
