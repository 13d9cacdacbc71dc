package dev.reactorgpu.io.internal.csv;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user said about the spelling of values.
 *
 * @param nullText stands for null, as an empty field always does
 */
public record ValueOptions(String nullText, @Nullable NumberSpelling numbers, List<DateSpelling> dates) {
    static final ValueOptions DEFAULTS = new ValueOptions("", null, List.of());

    public ValueOptions withNullText(String text) {
        return new ValueOptions(text, numbers, dates);
    }

    public ValueOptions withNumbers(NumberSpelling spelling) {
        return new ValueOptions(nullText, spelling, dates);
    }

    public ValueOptions withDatePatterns(String... patterns) {
        return new ValueOptions(
                nullText,
                numbers,
                Stream.of(patterns).map(DateSpelling::checked).toList());
    }
}
