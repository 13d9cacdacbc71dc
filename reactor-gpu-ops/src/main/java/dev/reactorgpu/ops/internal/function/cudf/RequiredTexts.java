package dev.reactorgpu.ops.internal.function.cudf;

import java.util.ArrayList;
import java.util.List;

/** Finds plain texts that every match of a regular expression contains. It does not look inside groups. */
final class RequiredTexts {
    private static final String OPERATORS = "\\^$.|?*+()[]{}";

    private RequiredTexts() {}

    /** Takes what {@link Patterns#portable} gave. In a match, the texts follow each other in this order and do not overlap. */
    static List<String> of(String pattern) {
        List<String> texts = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < pattern.length(); ) {
            if (pattern.charAt(at) == '|') {
                return List.of();
            }
            int end = endOfAtom(pattern, at);
            int next = endOfRepeat(pattern, end);
            boolean required = isLiteral(pattern, at) && (next == end || pattern.charAt(end) == '+');
            if (required) {
                text.append(pattern.charAt(end - 1));
            }
            if (!required || next > end || next == pattern.length()) {
                texts.add(text.toString());
                text.setLength(0);
            }
            at = next;
        }
        return texts.stream().filter(found -> !found.isEmpty()).toList();
    }

    private static boolean isLiteral(String pattern, int at) {
        char symbol = pattern.charAt(at);
        return symbol == '\\'
                ? OPERATORS.indexOf(pattern.charAt(at + 1)) >= 0
                : OPERATORS.indexOf(symbol) < 0 && !Character.isSurrogate(symbol);
    }

    private static int endOfAtom(String pattern, int at) {
        char symbol = pattern.charAt(at);
        int end = at + 1;
        if (symbol == '[') {
            while (pattern.charAt(end) != ']') {
                end += pattern.charAt(end) == '\\' ? 2 : 1;
            }
        } else if (symbol == '(') {
            while (pattern.charAt(end) != ')') {
                end = endOfAtom(pattern, end);
            }
        }
        return "[(\\".indexOf(symbol) >= 0 ? end + 1 : end;
    }

    private static int endOfRepeat(String pattern, int at) {
        int end = at;
        while (end < pattern.length() && "?*+{".indexOf(pattern.charAt(end)) >= 0) {
            end = (pattern.charAt(end) == '{' ? pattern.indexOf('}', end) : end) + 1;
        }
        return end;
    }
}
