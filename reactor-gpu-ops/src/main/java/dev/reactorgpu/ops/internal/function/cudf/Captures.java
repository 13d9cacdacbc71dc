package dev.reactorgpu.ops.internal.function.cudf;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites a regular expression so that it captures only the groups that are used. cuDF works for every group. */
final class Captures {
    /** Escapes and classes are found only so that the brackets and bars in them are passed over. */
    private static final Pattern TOKEN =
            Pattern.compile("\\\\.|\\[(?:\\\\.|[^\\]\\\\])*+]|\\(\\?:|[(|]|\\)(?=([?*+{])?)", Pattern.DOTALL);

    private Captures() {}

    /** A group, or the whole pattern, whose end has not been reached. */
    private static final class Open {
        /** Its number if it is wanted, or else 0. */
        int wanted;

        /** The same of a group inside it. */
        int holdsWanted;

        boolean hasAlternatives;
    }

    /**
     * Takes what {@link Patterns#portable} gave, and groups from 1. Throws {@link
     * IllegalArgumentException} unless each takes part in every match exactly once.
     */
    static String only(String pattern, List<Integer> groups) {
        StringBuilder result = new StringBuilder();
        Deque<Open> outer = new ArrayDeque<>();
        Open current = new Open();
        int seen = 0;
        Matcher token = TOKEN.matcher(pattern);
        while (token.find()) {
            String replacement = "$0";
            if (token.group().startsWith("(")) {
                outer.push(current);
                current = new Open();
                current.wanted = token.group().equals("(") && groups.contains(++seen) ? seen : 0;
                replacement = current.wanted > 0 ? "(" : "(?:";
            } else if (token.group().equals("|")) {
                current.hasAlternatives = true;
            } else if (token.group().equals(")")) {
                int holds = close(current, token.group(1) != null);
                current = outer.pop();
                current.holdsWanted = Math.max(current.holdsWanted, holds);
            }
            token.appendReplacement(result, replacement);
        }
        for (int group : groups) {
            if (group < 0 || group > seen) {
                throw new IllegalArgumentException("the pattern has the groups 0 to " + seen + ", and not " + group);
            }
        }
        close(current, false);
        return token.appendTail(result).toString();
    }

    /** Gives a wanted group that this one is or holds, or else 0. */
    private static int close(Open open, boolean repeated) {
        int holds = Math.max(open.wanted, open.holdsWanted);
        if ((holds > 0 && repeated) || (open.holdsWanted > 0 && open.hasAlternatives)) {
            throw new IllegalArgumentException("group " + holds + " is optional, repeated or in an alternative");
        }
        return holds;
    }
}
