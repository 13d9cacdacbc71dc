package dev.reactorgpu.ops.internal.function;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.util.Locale;

/** Writes a value by a {@link TimePattern}, as {@code strftime.cu} does. */
final class TimeFormatter {
    private TimeFormatter() {}

    static String format(ZonedDateTime value, String pattern) {
        StringBuilder out = new StringBuilder();
        int at = 0;
        while (at < pattern.length()) {
            char symbol = pattern.charAt(at++);
            if (symbol != '%') {
                out.append(symbol);
            } else if (pattern.charAt(at++) == '-') {
                out.append(Integer.parseInt(field(value, pattern.charAt(at++))));
            } else {
                out.append(field(value, pattern.charAt(at - 1)));
            }
        }
        return out.toString();
    }

    /** The English name of a month or a day, or its first three letters. */
    static String name(Enum<?> value, boolean inFull) {
        String name = value.name();
        return name.charAt(0) + name.substring(1, inFull ? name.length() : 3).toLowerCase(Locale.ROOT);
    }

    private static String field(ZonedDateTime value, char code) {
        int weekday = value.getDayOfWeek().getValue();
        return switch (code) {
            case 'Y' -> year(value.getYear());
            case 'G' -> year(value.get(IsoFields.WEEK_BASED_YEAR));
            case 'y' -> padded(Math.abs(value.getYear() % 100), 2);
            case 'm' -> padded(value.getMonthValue(), 2);
            case 'd' -> padded(value.getDayOfMonth(), 2);
            case 'j' -> padded(value.getDayOfYear(), 3);
            case 'u' -> padded(weekday, 1);
            case 'w' -> padded(weekday % 7, 1);
            case 'V' -> padded(value.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), 2);
            case 'U' -> padded((value.getDayOfYear() + 6 - weekday % 7) / 7, 2);
            case 'W' -> padded((value.getDayOfYear() + 7 - weekday) / 7, 2);
            case 'H' -> padded(value.getHour(), 2);
            case 'I' -> padded((value.getHour() + 11) % 12 + 1, 2);
            case 'M' -> padded(value.getMinute(), 2);
            case 'S' -> padded(value.getSecond(), 2);
            case 'g' -> padded(value.getNano() / 1_000_000, 3);
            case 'f' -> padded(value.getNano() / 1_000, 6);
            case 'n' -> padded(value.getNano(), 9);
            case '.' ->
                BigDecimal.valueOf(value.getNano(), 9)
                        .stripTrailingZeros()
                        .toPlainString()
                        .substring(1);
            case 'a', 'A' -> name(value.getDayOfWeek(), code == 'A');
            case 'b', 'B' -> name(value.getMonth(), code == 'B');
            case 'p' -> value.getHour() < 12 ? "AM" : "PM";
            case 'z' -> offset(value.getOffset());
            default -> String.valueOf(code);
        };
    }

    private static String offset(ZoneOffset offset) {
        if (offset.getTotalSeconds() == 0) {
            return "+00";
        }
        return offset.getTotalSeconds() % 3600 == 0 ? offset.getId().substring(0, 3) : offset.getId();
    }

    private static String year(int year) {
        return padded(year, year < 0 ? 1 : 4);
    }

    private static String padded(int value, int digits) {
        String text = Integer.toString(value);
        return "0".repeat(Math.max(0, digits - text.length())) + text;
    }
}
