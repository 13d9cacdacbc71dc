package dev.reactorgpu.ops.internal.expr;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** LIKE patterns, and the regular expressions that mean the same to Java and to cuDF. */
public final class Patterns {
    private static final Map<Character, String> CLASSES = Map.of('d', "0-9", 'w', "_0-9A-Za-z", 's', " \t\n\u000B\f\r");
    private static final String CONTROLS = "nrt";
    private static final int MOST_REPEATS = 999;
    private static final Pattern REPEAT = Pattern.compile("\\{([0-9]+)(?:,([0-9]*))?}");

    private static final Pattern EMPTY_START = Pattern.compile("\\((\\?:)?[|)]");

    private Patterns() {}

    /** Makes text match only itself in a LIKE pattern. */
    public static String quoteLike(String text) {
        return text.replaceAll("[\\\\%_]", "\\\\$0");
    }

    /** Throws {@link IllegalArgumentException} for a backslash that escapes nothing. */
    static Pattern like(String pattern) {
        StringBuilder regex = new StringBuilder();
        for (PrimitiveIterator.OfInt points = pattern.codePoints().iterator(); points.hasNext(); ) {
            int point = points.nextInt();
            if (point == '%' || point == '_') {
                regex.append(point == '%' ? ".*" : ".");
            } else if (point == '\\' && !points.hasNext()) {
                throw new IllegalArgumentException("the pattern ends with a backslash");
            } else {
                regex.append("\\x{")
                        .append(Integer.toHexString(point == '\\' ? points.nextInt() : point))
                        .append('}');
            }
        }
        return Pattern.compile(regex.toString(), Pattern.DOTALL);
    }

    /** Takes what {@link #portable} gave. */
    static Pattern regex(String pattern) {
        return Pattern.compile(pattern, Pattern.UNIX_LINES);
    }

    /**
     * Spells out the named classes, which cuDF gets wrong. Throws {@link IllegalArgumentException} for a pattern that is
     * wrong, or outside of what both backends share.
     */
    static String portable(String pattern) {
        try {
            regex(pattern);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("the pattern is wrong (" + e.getDescription() + ")", e);
        }
        if (pattern.isEmpty() || pattern.indexOf(0) >= 0) {
            throw new IllegalArgumentException("the pattern is empty or holds U+0000");
        }
        StringBuilder result = new StringBuilder();
        Deque<Integer> groups = new ArrayDeque<>();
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
            result.append(symbol);
            if (inClass ? symbol == '[' || (symbol == '&' && next == '&') : isRefused(pattern, i, next)) {
                throw unshared("" + symbol + next);
            } else if (!inClass && symbol == '(') {
                groups.push(i);
            } else if (!inClass && symbol == ')') {
                String group = pattern.substring(groups.pop(), i + 1);
                if ("*+{".indexOf(next) >= 0 && regex(group).matcher("").matches()) {
                    throw new IllegalArgumentException("the pattern repeats " + group + ", which can be empty");
                }
            }
            inClass = inClass ? symbol != ']' : symbol == '[';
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
            case '{' -> hasBadCount(pattern.substring(at));
            case '|' -> at == 0 || next == 0 || next == '|' || next == ')';
            default -> false;
        };
    }

    private static IllegalArgumentException unshared(String part) {
        return new IllegalArgumentException(
                "\"" + part + "\" is not part of the regular expressions that both backends share");
    }

    /** cuDF can match the wrong text after a repeat of no times. */
    private static boolean hasBadCount(String rest) {
        Matcher repeat = REPEAT.matcher(rest);
        if (!repeat.lookingAt()) {
            return false;
        }
        boolean unbounded = "".equals(repeat.group(2));
        long count = Long.parseLong(repeat.group(2) == null || unbounded ? repeat.group(1) : repeat.group(2));
        return count > MOST_REPEATS || (count == 0 && !unbounded);
    }
}
