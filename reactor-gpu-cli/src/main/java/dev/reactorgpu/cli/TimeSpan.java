package dev.reactorgpu.cli;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads durations such as {@code 10m}. */
final class TimeSpan implements CommandLine.ITypeConverter<Duration> {
    private static final Pattern SPAN = Pattern.compile("([0-9]{1,9})([smhd])");

    @Override
    public Duration convert(String text) {
        Matcher span = SPAN.matcher(text.equals("0") ? "0s" : text);
        if (!span.matches()) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not a time such as 30s, 10m, 6h or 2d");
        }
        long count = Long.parseLong(span.group(1));
        return switch (span.group(2)) {
            case "s" -> Duration.ofSeconds(count);
            case "m" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofDays(count);
        };
    }
}
