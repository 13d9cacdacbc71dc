package dev.reactorgpu.io.internal.csv;

import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has {@code java.time} read the patterns that expressions have, such as {@code %d/%m/%Y}. */
final class Strftime {
    private static final Pattern TOKEN = Pattern.compile("%-?(.?)|[^%]+", Pattern.DOTALL);

    private Strftime() {}

    /** Fails if the pattern has no directive, or one that cannot be read. */
    static DateTimeFormatterBuilder append(DateTimeFormatterBuilder builder, String pattern) {
        if (!pattern.contains("%")) {
            throw invalid(pattern, "no directive");
        }
        for (Matcher token = TOKEN.matcher(pattern); token.find(); ) {
            String directive = token.group(1);
            switch (directive == null ? "text" : directive) {
                case "text" -> builder.appendLiteral(token.group());
                case "%" -> builder.appendLiteral('%');
                case "Y" -> builder.appendValue(YEAR, 4);
                case "y" -> builder.appendValueReduced(YEAR, 2, 2, 1969);
                case "m" -> number(builder, MONTH_OF_YEAR, 2);
                case "b", "h", "B" -> name(builder, MONTH_OF_YEAR);
                case "d" -> number(builder, DAY_OF_MONTH, 2);
                case "j" -> number(builder, DAY_OF_YEAR, 3);
                case "a", "A" -> name(builder, DAY_OF_WEEK);
                case "H" -> number(builder, HOUR_OF_DAY, 2);
                case "I" -> number(builder, CLOCK_HOUR_OF_AMPM, 2);
                case "p" -> builder.appendText(AMPM_OF_DAY);
                case "M" -> number(builder, MINUTE_OF_HOUR, 2);
                case "S" -> number(builder, SECOND_OF_MINUTE, 2);
                case "g", "f", "n" -> builder.appendFraction(NANO_OF_SECOND, 1, 9, false);
                case "z" -> builder.parseLenient().appendOffset("+HH", "Z").parseStrict();
                case "Z" -> builder.appendZoneOrOffsetId();
                case "F", "x" -> append(builder, "%Y-%m-%d");
                case "T", "X" -> append(builder, "%H:%M:%S");
                case "c" -> append(builder, "%F %T");
                default -> throw invalid(pattern, token.group() + ", which a CSV source cannot read");
            }
        }
        return builder;
    }

    private static void number(DateTimeFormatterBuilder builder, ChronoField field, int mostDigits) {
        builder.appendValue(field, 1, mostDigits, SignStyle.NOT_NEGATIVE);
    }

    /** A name may be whole or short. */
    private static void name(DateTimeFormatterBuilder builder, ChronoField field) {
        builder.optionalStart().appendText(field, TextStyle.FULL).optionalEnd();
        builder.optionalStart().appendText(field, TextStyle.SHORT).optionalEnd();
    }

    private static IllegalArgumentException invalid(String pattern, String fault) {
        return new IllegalArgumentException(
                "The date pattern \"" + pattern + "\" has " + fault + ". Spell it like %d/%m/%Y or %Y%m%d %H:%M:%S.");
    }
}
