package dev.reactorgpu.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Text that is cut at its semicolons, as far as those are outside of quotes and comments.
 *
 * @param rest what follows the last of them, or nothing if that is only comments
 */
record SqlScript(List<String> statements, String rest) {
    private static final Pattern PART =
            Pattern.compile("'[^']*+'?|\"[^\"]*+\"?|(--[^\r\n]*+|/\\*.*?\\*/|\\s++)|/\\*.*+|\\w++|.", Pattern.DOTALL);

    static SqlScript of(String text) {
        List<String> statements = new ArrayList<>();
        Matcher part = PART.matcher(text);
        int start = 0;
        boolean isEmpty = true;
        while (part.find()) {
            if (!part.group().equals(";")) {
                isEmpty &= part.group(1) != null;
                continue;
            } else if (!isEmpty) {
                statements.add(text.substring(start, part.start()));
            }
            start = part.end();
            isEmpty = true;
        }
        return new SqlScript(statements, isEmpty ? "" : text.substring(start));
    }

    /** The last statement needs no semicolon. */
    List<String> all() {
        return Stream.concat(statements.stream(), Stream.of(rest).filter(text -> !text.isEmpty()))
                .toList();
    }

    static boolean isExplain(String statement) {
        return PART.matcher(statement)
                .results()
                .filter(part -> part.group(1) == null)
                .limit(1)
                .anyMatch(first -> first.group().equalsIgnoreCase("EXPLAIN"));
    }
}
