package dev.reactorgpu.sql.internal.parser;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The text of a query, cut by the lines and columns that the parser reports. */
public final class QueryText {
    private static final Pattern LINE_END = Pattern.compile("\r\n|[\r\n]");
    private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");
    private static final int LONGEST_PART = 400;
    private static final int EXCERPT_MARGIN = 50;

    private final String text;
    private final int[] lineStarts;

    public QueryText(String text) {
        this.text = text;
        lineStarts = IntStream.concat(
                        IntStream.of(0), LINE_END.matcher(text).results().mapToInt(MatchResult::end))
                .toArray();
    }

    String all() {
        return text;
    }

    int offset(int line, int column) {
        return Math.min(
                text.length(),
                lineStarts[Math.min(Math.max(line, 1), lineStarts.length) - 1] + Math.max(column, 1) - 1);
    }

    /** A part as it was written, without its middle if it is long. */
    public String of(SqlNode node) {
        SqlParserPos place = node.getParserPosition();
        int start = offset(place.getLineNum(), place.getColumnNum());
        int end = Math.max(start, offset(place.getEndLineNum(), place.getEndColumnNum() + 1));
        if (end - start > LONGEST_PART) {
            return text.substring(start, text.offsetByCodePoints(start, LONGEST_PART / 4)) + " ... "
                    + text.substring(text.offsetByCodePoints(end, -LONGEST_PART / 4), end);
        }
        return balanced(text.substring(start, end));
    }

    /** A node's place can leave out the parentheses around its first and its last operand. */
    private static String balanced(String part) {
        if (part.indexOf('(') < 0 && part.indexOf(')') < 0) {
            return part;
        }
        int open = 0;
        int unopened = 0;
        for (char next : QUOTED.matcher(part).replaceAll("").toCharArray()) {
            if (next == '(') {
                open++;
            } else if (next == ')' && open > 0) {
                open--;
            } else if (next == ')') {
                unopened++;
            }
        }
        return "(".repeat(unopened) + part + ")".repeat(open);
    }

    /** Two lines: the text around a place, and a mark below that place. */
    public String excerpt(int line, int column) {
        int at = offset(line, column);
        int start = Math.max(offset(line, 1), at - EXCERPT_MARGIN);
        String shown = text.substring(start, Math.min(text.length(), at + EXCERPT_MARGIN))
                .lines()
                .findFirst()
                .orElse("");
        return shown.replaceAll("[\\p{Cc}\\p{Cs}]", " ") + "\n" + " ".repeat(text.codePointCount(start, at)) + "^";
    }
}
