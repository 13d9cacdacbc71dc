package dev.reactorgpu.sql.internal.parser;

import static org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants.DQID;
import static org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants.EOF;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.babel.SimpleCharStream;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplTokenManager;
import org.apache.calcite.sql.parser.babel.Token;
import org.apache.calcite.sql.parser.babel.TokenMgrError;

/** Runs Calcite's lexer, and refuses a query that is too large for its parser. */
final class Lexer {
    static final int MOST_CHARACTERS = 1_000_000;
    private static final int MOST_TOKENS = 100_000;
    private static final int DEEPEST = 100;

    /** The parser takes quadratic time for the operators of one expression. */
    private static final int MOST_OPERATORS = 2_000;

    private static final Set<String> OPERATORS = Set.of(
            "+ - * / % & << || = <> != < <= > >= <=> ~ !~ :: [ . AND OR NOT IS IN LIKE ILIKE RLIKE BETWEEN EXISTS AT"
                    .split(" "));
    private static final Set<String> SEPARATORS = Set.of(", SELECT WHERE ON HAVING WHEN THEN".split(" "));

    private static final Pattern COMMENT = Pattern.compile("--[^\r\n]*|/\\*.*?\\*/", Pattern.DOTALL);

    private Lexer() {}

    /** The last token is the end of the text. */
    static List<Token> tokens(QueryText text) {
        List<Token> tokens = tokens(text, text.all());
        // Text from a web page has no-break spaces, which the lexer takes for letters.
        StringBuilder plain = new StringBuilder(text.all());
        for (Token token : tokens) {
            if (token.image.indexOf('\'') < 0 && token.image.indexOf('"') < 0) {
                for (int i = 0; i < token.image.length(); i++) {
                    if (Character.isSpaceChar(token.image.charAt(i))) {
                        plain.setCharAt(text.offset(token.beginLine, token.beginColumn) + i, ' ');
                    }
                }
            }
        }
        return text.all().contentEquals(plain) ? tokens : tokens(text, plain.toString());
    }

    private static List<Token> tokens(QueryText text, String sql) {
        // The lexer ends a comment only at a line's end.
        SimpleCharStream characters = new SimpleCharStream(new StringReader(sql + "\n"), 1, 1) {
            {
                tabSize = 1;
            }
        };
        SqlBabelParserImplTokenManager lexer = new SqlBabelParserImplTokenManager(characters, DQID);
        List<Token> tokens = new ArrayList<>();
        int depth = 0;
        int[] operators = new int[DEEPEST + 2];
        int end = 0;
        while (true) {
            Token token = next(lexer, characters);
            int start = token.kind == EOF ? text.all().length() : text.offset(token.beginLine, token.beginColumn);
            if (start > end + 1
                    && COMMENT.matcher(text.all().substring(end, start))
                            .replaceAll("")
                            .contains("//")) {
                throw new QueryError(
                        tokens.isEmpty() ? token : tokens.get(tokens.size() - 1),
                        "The operator // is not supported. Use div(a, b), or -- for a comment.");
            }
            end = text.offset(token.endLine, token.endColumn + 1);
            tokens.add(token);
            String word = token.image.toUpperCase(Locale.ROOT);
            operators[depth] = SEPARATORS.contains(word) ? 0 : operators[depth] + (OPERATORS.contains(word) ? 1 : 0);
            if (operators[depth] > MOST_OPERATORS) {
                throw new QueryError(
                        token,
                        "An expression can have " + MOST_OPERATORS
                                + " operators in a row. A list after IN can be longer.");
            }
            depth = Math.max(0, depth + nesting(word));
            operators[Math.min(depth + 1, DEEPEST + 1)] = 0;
            if (token.kind == EOF) {
                return tokens;
            } else if (word.equals("'") || word.equals("\"")) {
                throw new QueryError(token, "Syntax error: a quote without an end.");
            } else if (depth > DEEPEST) {
                throw new QueryError(token, "Parentheses, brackets and CASE can be nested " + DEEPEST + " deep.");
            } else if (tokens.size() > MOST_TOKENS) {
                throw new QueryError(
                        token,
                        "A query can have " + MOST_TOKENS
                                + " words, values and signs. Register a long list as a table.");
            }
        }
    }

    private static Token next(SqlBabelParserImplTokenManager lexer, SimpleCharStream characters) {
        try {
            return lexer.getNextToken();
        } catch (TokenMgrError e) {
            throw new QueryError(
                    characters.getBeginLine(),
                    characters.getBeginColumn(),
                    "Syntax error: a character that SQL does not have, or a comment without an end.");
        }
    }

    private static int nesting(String word) {
        return switch (word) {
            case "(", "[", "CASE" -> 1;
            case ")", "]", "END" -> -1;
            default -> 0;
        };
    }
}
