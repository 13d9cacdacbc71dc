package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Format;
import java.text.ParsePosition;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates in a pattern of {@link Strftime}, with English names. A time of day may follow, and make them timestamps. */
public record DateSpelling(String pattern) implements Spelling {
    private static final String LOOSE_ISO = "%Y-%m-%d";

    /** Those that inference tries. Where two fit a whole column, it is ambiguous. */
    static final List<DateSpelling> USUAL = Stream.of(
                    "%d/%m/%Y",
                    "%m/%d/%Y",
                    "%d-%m-%Y",
                    "%m-%d-%Y",
                    "%d.%m.%Y",
                    "%Y/%m/%d",
                    LOOSE_ISO,
                    "%Y.%m.%d",
                    "%d %b %Y",
                    "%d-%b-%Y",
                    "%b %d, %Y",
                    "%b %d %Y")
            .map(DateSpelling::new)
            .toList();

    /** These leave the century open, and which number is the year, so they are only ever suggested. */
    static final List<DateSpelling> SHORT_YEARS =
            Stream.of("%d/%m/%y", "%m/%d/%y").map(DateSpelling::new).toList();

    private static final int LONGEST = 256;

    static DateSpelling checked(String pattern) {
        Strftime.append(new DateTimeFormatterBuilder(), pattern);
        return new DateSpelling(pattern);
    }

    @Override
    public Rewriter rewriter() {
        // Unlike the formatter, the format does not throw for each cell that is something else.
        Format format = Strftime.append(new DateTimeFormatterBuilder().parseCaseInsensitive(), pattern)
                .appendPattern("[[,] h:mm[:ss] a][[,]['T'][ ]H:mm[:ss[")
                .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
                .appendPattern("]][XXX]]")
                .toFormatter(Locale.US)
                .withResolverStyle(ResolverStyle.STRICT)
                .toFormat();
        boolean takesIso = pattern.equals(LOOSE_ISO);
        return (text, from, to) -> {
            if (to - from > LONGEST) {
                return null;
            } else if (takesIso && hasIsoShape(text, from, to)) {
                return Arrays.copyOfRange(text, from, to);
            }
            String cell = new String(text, from, to - from, UTF_8);
            ParsePosition position = new ParsePosition(0);
            String iso = format.parseObject(cell, position) instanceof TemporalAccessor parsed
                            && position.getIndex() == cell.length()
                    ? iso(parsed)
                    : null;
            return iso == null ? null : iso.getBytes(UTF_8);
        };
    }

    /** The formatter would take longer over such cells than all the rest of inference does. */
    private static boolean hasIsoShape(byte[] text, int from, int to) {
        int size = to - from;
        return size >= 10
                && text[from + 7] == '-'
                && (size == 10 || (size >= 16 && text[from + 13] == ':'))
                && text[from + 9] >= '0'
                && Character.toUpperCase(text[to - 1]) != 'M';
    }

    private static @Nullable String iso(TemporalAccessor parsed) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (date == null) {
            return null;
        } else if (time == null) {
            // An hour without AM or PM is no time, and must not be dropped.
            boolean partial =
                    parsed.isSupported(ChronoField.HOUR_OF_AMPM) || parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
            return partial ? null : date.toString();
        }
        return parsed.isSupported(ChronoField.INSTANT_SECONDS)
                ? Instant.from(parsed).toString()
                : date.atTime(time).toString();
    }

    @Override
    public String describe() {
        return "in the pattern " + pattern;
    }
}
