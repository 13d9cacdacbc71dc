package dev.reactorgpu.ops.internal.function;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one text, as {@code strptime.cu} does. Text that does not fit is a {@link DateTimeException}. */
final class TimeParser {
    /** The time as it is written, and its offset in seconds if it has one. */
    record Parsed(LocalDateTime local, @Nullable Integer offset) {}

    private final String text;
    private int at;

    // A field that the text lacks is -1, unless it has a default.
    private int year = 1900;
    private int month = -1;
    private int day = -1;
    private int dayOfYear = -1;
    private int weekYear = -1;
    private int week = -1;
    private int weekday = -1;
    private DayOfWeek weekStart = DayOfWeek.MONDAY;
    private int halfOfDay = -1;
    private int hour;
    private int minute;
    private int second;
    private int nano;
    private @Nullable Integer offset;

    private TimeParser(String text) {
        this.text = text;
        skipBlanks();
    }

    static Parsed parseIso(String text) {
        TimeParser parser = new TimeParser(text);
        parser.readIso();
        return parser.finish();
    }

    /** Takes the text of {@link TimePattern#forParsing}. */
    static Parsed parse(String text, String pattern) {
        TimeParser parser = new TimeParser(text);
        parser.read(pattern);
        return parser.finish();
    }

    private void readIso() {
        year = number(4, 4, 0, 9999);
        read("-%m-%d");
        if (acceptWord("T") || (skipBlanks() && atDigit())) {
            hour = number(1, 2, 0, 24);
            read(":%M");
            if (accept(':')) {
                readField('S');
                if (accept('.')) {
                    readField('n');
                    while (atDigit()) {
                        at++;
                    }
                }
            }
            require(hour < 24 || minute + second + nano == 0);
            skipBlanks();
            if (at < text.length()) {
                readField('z');
            }
        }
    }

    private void read(String pattern) {
        int next = 0;
        while (next < pattern.length()) {
            char symbol = pattern.charAt(next++);
            if (symbol == '%') {
                readField(pattern.charAt(next++));
            } else {
                require(symbol == ' ' ? skipBlanks() : accept(symbol));
            }
        }
    }

    private void readField(char code) {
        switch (code) {
            case 'Y' -> year = number(1, 4, 0, 9999);
            case 'y' -> year = (number(1, 2, 0, 99) + 31) % 100 + 1969;
            case 'G' -> weekYear = number(1, 4, 0, 9999);
            case 'm' -> month = number(1, 2, 1, 12);
            case 'b', 'B' -> month = name(Month.values(), code == 'B').getValue();
            case 'd' -> day = number(1, 2, 1, 31);
            case 'j' -> dayOfYear = number(1, 3, 1, 366);
            case 'V', 'U', 'W' -> {
                week = number(1, 2, 0, 53);
                weekStart = code == 'U' ? DayOfWeek.SUNDAY : DayOfWeek.MONDAY;
            }
            case 'u' -> weekday = number(1, 1, 1, 7);
            case 'w' -> weekday = DayOfWeek.SUNDAY.plus(number(1, 1, 0, 6)).getValue();
            case 'a', 'A' -> weekday = name(DayOfWeek.values(), code == 'A').getValue();
            case 'H' -> hour = number(1, 2, 0, 23);
            case 'I' -> hour = number(1, 2, 1, 12);
            case 'M' -> minute = number(1, 2, 0, 59);
            case 'S' -> second = number(1, 2, 0, 59);
            case 'g' -> nano = nanos(3);
            case 'f' -> nano = nanos(6);
            case 'n' -> nano = nanos(9);
            case 'p' -> {
                halfOfDay = acceptWord("PM") ? 1 : 0;
                require(halfOfDay == 1 || acceptWord("AM"));
            }
            case 'z' -> offset = acceptUtc() ? 0 : signedOffset();
            case 'Z' -> {
                require(acceptUtc());
                offset = Objects.requireNonNullElse(offset, 0);
            }
            default -> require(accept(code));
        }
    }

    private Parsed finish() {
        skipBlanks();
        require(at == text.length() && (halfOfDay < 0 || hour <= 12));
        int hours = halfOfDay < 0 ? hour : hour % 12 + 12 * halfOfDay;
        return new Parsed(date().atTime(0, minute, second, nano).plusHours(hours), offset);
    }

    private LocalDate date() {
        if (weekYear >= 0) {
            LocalDate date = inWeek(LocalDate.of(weekYear, 1, 4).with(DayOfWeek.MONDAY));
            require(date.get(IsoFields.WEEK_BASED_YEAR) == weekYear);
            return date;
        } else if (day >= 0 || (week < 0 && dayOfYear < 0)) {
            return LocalDate.of(year, Math.max(month, 1), Math.max(day, 1));
        }
        return dayOfYear >= 0
                ? LocalDate.ofYearDay(year, dayOfYear)
                : inWeek(LocalDate.of(year, 1, 1).with(TemporalAdjusters.nextOrSame(weekStart)));
    }

    private LocalDate inWeek(LocalDate startOfFirstWeek) {
        LocalDate start = startOfFirstWeek.plusWeeks(week - 1L);
        return weekday < 0 ? start : start.with(TemporalAdjusters.nextOrSame(DayOfWeek.of(weekday)));
    }

    private int signedOffset() {
        boolean negative = accept('-');
        require(negative || accept('+'));
        int size = 3600 * number(2, 2, 0, 23);
        for (int unit = 60; unit > 0 && (accept(':') || atDigit()); unit /= 60) {
            size += unit * number(2, 2, 0, 59);
        }
        return negative ? -size : size;
    }

    private int number(int leastDigits, int mostDigits, int smallest, int largest) {
        int start = at;
        int value = 0;
        while (at - start < mostDigits && atDigit()) {
            value = 10 * value + text.charAt(at++) - '0';
        }
        require(at - start >= leastDigits && value >= smallest && value <= largest);
        return value;
    }

    private int nanos(int mostDigits) {
        int start = at;
        int value = number(1, mostDigits, 0, Integer.MAX_VALUE);
        for (int digits = at - start; digits < 9; digits++) {
            value *= 10;
        }
        return value;
    }

    private <E extends Enum<E>> E name(E[] values, boolean inFull) {
        for (E value : values) {
            if (acceptWord(TimeFormatter.name(value, inFull))) {
                return value;
            }
        }
        throw mismatch();
    }

    private boolean acceptUtc() {
        return acceptWord("UTC") || acceptWord("GMT") || acceptWord("Z");
    }

    /** In either case of ASCII, which is less than {@code equalsIgnoreCase} allows. */
    private boolean acceptWord(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (at + i == text.length() || (text.charAt(at + i) | 0x20) != (word.charAt(i) | 0x20)) {
                return false;
            }
        }
        at += word.length();
        return true;
    }

    private boolean accept(char symbol) {
        boolean found = peek() == symbol;
        at += found ? 1 : 0;
        return found;
    }

    private boolean skipBlanks() {
        int start = at;
        while (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) {
            at++;
        }
        return at > start;
    }

    private boolean atDigit() {
        return peek() >= '0' && peek() <= '9';
    }

    private int peek() {
        return at < text.length() ? text.charAt(at) : -1;
    }

    private void require(boolean condition) {
        if (!condition) {
            throw mismatch();
        }
    }

    private DateTimeException mismatch() {
        return new DateTimeException("No match at " + at);
    }
}
