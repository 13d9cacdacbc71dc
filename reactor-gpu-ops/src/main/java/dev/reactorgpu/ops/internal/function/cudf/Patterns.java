package dev.reactorgpu.ops.internal.function.cudf;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The regular expressions that mean the same to cuDF and to RE2. Neither backtracks, so no pattern can stall a step. */
final class Patterns {
    private static final Map<Character, String> CLASSES = Map.of('d', "0-9", 'w', "_0-9A-Za-z", 's', " \t\n\u000B\f\r");
    private static final String CONTROLS = "nrt";
    private static final int MOST_REPEATS = 999;
    private static final Pattern REPEAT = Pattern.compile("\\{([0-9]+)(?:,([0-9]*))?}");

    private static final Pattern LEADING_ZERO = Pattern.compile("\\{([0-9]+,)?0[0-9]");
    private static final Pattern EMPTY_START = Pattern.compile("\\((\\?:)?[|)]");

    private static final Pattern ESCAPE = Pattern.compile("\\\\.", Pattern.DOTALL);

    /** How cuDF spells the very end. Its {@code $} also matches before a last line break. */
    private static final String END = "\\Z";

    private Patterns() {}

    /** An open group, and how often the counts before it had repeated something. */
    private record Group(int start, long repeats) {}

    /** Takes what {@link #portable} gave. */
    static com.google.re2j.Pattern compile(String pattern) {
        return com.google.re2j.Pattern.compile(
                ESCAPE.matcher(pattern).replaceAll(escape -> escape.group().equals(END) ? "\\\\z" : "$0"));
    }

    /** Like {@link #portable}, where the matched text is used. Engines differ in where they find an empty one. */
    static String neverEmpty(String pattern) {
        String result = portable(pattern);
        if (compile(result).matches("")) {
            throw new IllegalArgumentException("the pattern can match an empty text");
        }
        return result;
    }

    /** Like {@link #neverEmpty}, and the result's only capturing group is the given one. Group 0 is the whole match. */
    static String capturing(String pattern, int group) {
        return group == 0
                ? "(" + Captures.only(neverEmpty(pattern), List.of()) + ")"
                : Captures.only(neverEmpty(pattern), List.of(group));
    }

    /**
     * Spells out the named classes, which cuDF gets wrong. Throws {@link IllegalArgumentException} for a pattern that is
     * wrong, or outside of what both backends share.
     */
    static String portable(String pattern) {
        try {
            Pattern.compile(pattern);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("the pattern is wrong (" + e.getDescription() + ")", e);
        }
        if (pattern.isEmpty() || pattern.indexOf(0) >= 0) {
            throw new IllegalArgumentException("the pattern is empty or holds U+0000");
        }
        StringBuilder result = new StringBuilder();
        Deque<Group> groups = new ArrayDeque<>();
        long repeats = 1;
        boolean inClass = false;
        for (int i = 0; i < pattern.length(); i++) {
            char symbol = pattern.charAt(i);
            char next = i + 1 < pattern.length() ? pattern.charAt(i + 1) : 0;
            if (symbol == '\\') {
                i++;
                result.append(escape(next, inClass));
                // After a named class a hyphen is no range, and it must not become one.
                result.append(inClass && CLASSES.containsKey(next) && pattern.startsWith("-", i + 1) ? "\\" : "");
                continue;
            }
            result.append(symbol == '$' && !inClass ? END : symbol);
            if (inClass ? symbol == '[' || (symbol == '&' && next == '&') : isRefused(pattern, i, next)) {
                throw unshared("" + symbol + next);
            } else if (!inClass && symbol == '(') {
                groups.push(new Group(i, repeats));
                repeats = 1;
            } else if (!inClass && symbol == '{') {
                repeats = Math.max(repeats, countAt(pattern, i));
            } else if (!inClass && symbol == ')') {
                Group closed = groups.pop();
                String group = pattern.substring(closed.start, i + 1);
                repeats = Math.max(closed.repeats, repeats * countAt(pattern, i + 1));
                if ("*+{".indexOf(next) >= 0 && Pattern.matches(group, "")) {
                    throw new IllegalArgumentException("the pattern repeats " + group + ", which can be empty");
                } else if (repeats > MOST_REPEATS) {
                    throw new IllegalArgumentException(
                            "the counts of " + group + " multiply to more than " + MOST_REPEATS);
                }
            }
            inClass = inClass ? symbol != ']' : symbol == '[';
        }
        try {
            compile(result.toString());
        } catch (com.google.re2j.PatternSyntaxException e) {
            throw unshared(e.getPattern());
        }
        return result.toString();
    }

    private static String escape(char letter, boolean inClass) {
        String members = CLASSES.get(Character.toLowerCase(letter));
        boolean negated = Character.isUpperCase(letter);
        if (members != null && !(inClass && negated)) {
            return inClass ? members : (negated ? "[^" : "[") + members + "]";
        } else if (Character.isLetterOrDigit(letter) && CONTROLS.indexOf(letter) < 0) {
            throw unshared(inClass ? "[\\" + letter + "]" : "\\" + letter);
        }
        return "\\" + letter;
    }

    private static boolean isRefused(String pattern, int at, char next) {
        return switch (pattern.charAt(at)) {
            case '(' ->
                EMPTY_START.matcher(pattern).region(at, pattern.length()).lookingAt()
                        || (next == '?' && !pattern.startsWith("(?:", at));
            case '*', '+', '?', '}' -> next == '+' || next == '{';
            case '^', '$' -> "*+?{".indexOf(next) >= 0;
            case '[' -> next == ']' || pattern.startsWith("[^]", at);
            // cuDF can match the wrong text after a repeat of no times.
            case '{' ->
                LEADING_ZERO.matcher(pattern).region(at, pattern.length()).lookingAt()
                        || countAt(pattern, at) == 0
                        || countAt(pattern, at) > MOST_REPEATS;
            case '|' -> at == 0 || next == 0 || next == '|' || next == ')';
            default -> false;
        };
    }

    private static IllegalArgumentException unshared(String part) {
        return new IllegalArgumentException(
                "\"" + part + "\" is not part of the regular expressions that both backends share");
    }

    /** How many copies the count that starts here makes of what is before it, and 1 if there is no count. */
    private static long countAt(String pattern, int at) {
        Matcher repeat = REPEAT.matcher(pattern).region(at, pattern.length());
        if (!repeat.lookingAt()) {
            return 1;
        }
        String most = repeat.group(2) == null ? repeat.group(1) : repeat.group(2);
        return most.isEmpty() ? Math.max(1, Long.parseLong(repeat.group(1))) : Long.parseLong(most);
    }
}
