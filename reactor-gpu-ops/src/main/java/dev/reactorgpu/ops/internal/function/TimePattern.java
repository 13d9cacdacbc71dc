package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Fault;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked {@code strftime} pattern, in which the codes that stand for several others are spelled out. Both backends read its text as data.
 */
record TimePattern(String text) {
    /** The code {@code %.} is a point and the fraction without trailing zeros, or nothing. Users cannot write it. */
    static final String ISO = "%Y-%m-%d %H:%M:%S%.";

    private static final Pattern CODE = Pattern.compile("%(-?.?)", Pattern.DOTALL);
    private static final Pattern KNOWN = Pattern.compile("[YyGmdjuwVUWHIMSgfnaAbBpzZ%]|-[ymdjHIMS]");
    private static final Map<String, String> SHORT_FORMS = Map.of(
            "c", "%Y-%m-%d %H:%M:%S", "x", "%Y-%m-%d", "F", "%Y-%m-%d", "X", "%H:%M:%S", "T", "%H:%M:%S", "h", "%b");

    /** The letters of {@code DateTimeFormatter}, and its quoted text. */
    private static final Pattern JAVA_FIELD = Pattern.compile("'([^']*)'|([A-Za-z])\\2*");

    private static final Map<String, String> FROM_JAVA = Stream.of(
                    "yyyy %Y,uuuu %Y,YYYY %Y,yy %y,MMMM %B,MMM %b,MM %m,M %-m,dd %d,DD %d,d %-d,DDD %j,EEEE %A,EEE %a,E %a,HH %H,H %-H",
                    "hh %I,h %-I,a %p,mm %M,ss %S,SSS %g,SSSSSS %f,SSSSSSSSS %n,XXX %z,XX %z,X %z,Z %z,z %Z,T T")
            .flatMap(pairs -> Stream.of(pairs.split(",")))
            .map(pair -> pair.split(" "))
            .collect(Collectors.toUnmodifiableMap(pair -> pair[0], pair -> pair[1]));

    /** Throws an {@link IllegalArgumentException} that says what is wrong with it. */
    static TimePattern of(String pattern) {
        if (pattern.indexOf('%') < 0) {
            throw new IllegalArgumentException("the pattern " + Fault.quote(pattern)
                    + " has no field. Patterns are those of strftime, such as " + Fault.quote(suggestion(pattern)));
        }
        return new TimePattern(pattern).replace(code -> {
            if (!SHORT_FORMS.containsKey(code) && !KNOWN.matcher(code).matches()) {
                throw new IllegalArgumentException("the pattern " + Fault.quote(pattern) + " has the unknown code \"%"
                        + code + "\". Write %% for a percent sign");
            }
            return SHORT_FORMS.getOrDefault(code, "%" + code);
        });
    }

    private static String suggestion(String pattern) {
        boolean translatable = JAVA_FIELD
                .matcher(pattern)
                .results()
                .allMatch(field -> field.group(1) != null || FROM_JAVA.containsKey(field.group()));
        String translated = JAVA_FIELD
                .matcher(pattern)
                .replaceAll(field -> Matcher.quoteReplacement(
                        field.group(1) != null ? field.group(1) : FROM_JAVA.getOrDefault(field.group(), "")));
        return translatable && translated.contains("%") ? translated : "%Y-%m-%d %H:%M:%S";
    }

    boolean has(String code) {
        return CODE.matcher(text).results().anyMatch(match -> match.group(1).equals(code));
    }

    /** A zone's name is the same in all rows, so it becomes plain text. */
    TimePattern forFormatting(@Nullable String zone) {
        return replace(code -> !code.equals("Z") ? "%" + code : zone == null ? "" : zone);
    }

    /** Padding does not matter to a parser, and one space stands for any run of blanks. */
    TimePattern forParsing() {
        if (has("G") != has("V")) {
            throw new IllegalArgumentException("an ISO week is read with both %G and %V, but the pattern has only one");
        }
        return new TimePattern(text.replaceAll("\\s+", " ").replaceAll("^ | \\z", ""))
                .replace(code -> "%" + code.substring(code.length() - 1));
    }

    private TimePattern replace(UnaryOperator<String> replacement) {
        return new TimePattern(
                CODE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(replacement.apply(match.group(1)))));
    }
}
