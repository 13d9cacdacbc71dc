package dev.reactorgpu.ops.internal.function.cudf;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What takes the place of a regular expression's matches.
 *
 * @param parts each is a string, or an int64 for a group
 */
record Replacement(List<Literal> parts) {
    private static final Pattern TOKEN = Pattern.compile("\\$([0-9])|\\\\(.)|([^$\\\\]+)", Pattern.DOTALL);

    /** What cuDF could take for the start of a reference. It has no escapes. */
    private static final Pattern RESERVED = Pattern.compile("[$\\\\]");

    /** A last group that is always empty. */
    private static final String EMPTY_GROUP = "(a??)";

    /** Throws {@link IllegalArgumentException} for a dollar sign without a digit, and a backslash that escapes nothing. */
    static Replacement parse(String text) {
        if (text.indexOf(0) >= 0) {
            throw new IllegalArgumentException("the replacement holds U+0000");
        }
        List<Literal> parts = new ArrayList<>();
        Matcher token = TOKEN.matcher(text);
        for (int at = 0; at < text.length(); at = token.end()) {
            if (!token.region(at, text.length()).lookingAt()) {
                throw new IllegalArgumentException(
                        text.charAt(at) == '$'
                                ? "a $ in the replacement needs a group's digit after it, or a backslash before it"
                                : "the replacement ends with a backslash");
            }
            parts.add(
                    token.group(1) != null
                            ? Literal.of(Long.parseLong(token.group(1)))
                            : Literal.of(token.group(token.group(2) != null ? 2 : 3)));
        }
        return new Replacement(parts);
    }

    /** The groups that it names, apart from the whole match, in ascending order. */
    List<Integer> groups() {
        return parts.stream()
                .filter(part -> part.value() instanceof Long group && group > 0)
                .map(part -> ((Long) requireNonNull(part.value())).intValue())
                .distinct()
                .sorted()
                .toList();
    }

    /** The same for a pattern that captures only the {@link #groups}. */
    Replacement renumbered() {
        List<Integer> groups = groups();
        return new Replacement(parts.stream()
                .map(part ->
                        part.value() instanceof Long group ? Literal.of(groups.indexOf(group.intValue()) + 1) : part)
                .toList());
    }

    String replaceAll(com.google.re2j.Matcher match) {
        StringBuilder result = new StringBuilder();
        while (match.find()) {
            match.appendReplacement(result, "");
            for (Literal part : parts) {
                result.append(part.value() instanceof Long group ? match.group(group.intValue()) : part.value());
            }
        }
        return match.appendTail(result).toString();
    }

    record CudfSpelling(String pattern, String template) {}

    /** Takes a pattern that captures only the {@link #groups}. A reference to an empty group keeps plain text from reading as a reference, and the template from being empty. */
    CudfSpelling forCudf(String pattern) {
        String nothing = "${" + (groups().size() + 1) + "}";
        String template = parts.stream()
                .map(part -> part.value() instanceof String text
                        ? RESERVED.matcher(text).replaceAll("$0" + Matcher.quoteReplacement(nothing))
                        : "${" + part.value() + "}")
                .collect(Collectors.joining());
        return template.isEmpty() || template.contains(nothing)
                ? new CudfSpelling("(?:" + pattern + ")" + EMPTY_GROUP, template + nothing)
                : new CudfSpelling(pattern, template);
    }
}
