package dev.reactorgpu.sql.internal.parser;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants;
import org.apache.calcite.sql.parser.babel.Token;

/** Reads one list of tokens and writes another. A token that is added has the place of the one that was read last. */
final class TokenCursor {
    private static final Map<String, Integer> KINDS = new HashMap<>();

    static {
        String[] images = SqlBabelParserImplConstants.tokenImage;
        for (int kind = 0; kind < images.length; kind++) {
            if (images[kind].startsWith("\"")) {
                KINDS.put(images[kind].substring(1, images[kind].length() - 1), kind);
            }
        }
    }

    private final List<Token> input;
    private final List<String> words;
    final List<Token> output = new ArrayList<>();
    private int next;

    TokenCursor(List<Token> input) {
        this.input = input;
        words = input.stream()
                .map(token -> token.image.toUpperCase(Locale.ROOT))
                .toList();
    }

    boolean isAtEnd() {
        return next == input.size() - 1;
    }

    /** 0 is the next token, and -1 the one that was read last. */
    Token peek(int ahead) {
        return input.get(index(ahead));
    }

    /** In upper case, and with its quotes if it has them. */
    String word(int ahead) {
        return next + ahead < 0 ? "" : words.get(index(ahead));
    }

    private int index(int ahead) {
        return Math.max(0, Math.min(next + ahead, input.size() - 1));
    }

    boolean isWord(int ahead) {
        String word = word(ahead);
        return !word.isEmpty()
                && (Character.isLetter(word.charAt(0)) || word.charAt(0) == '_')
                && !word.endsWith("'")
                && !word.endsWith("\"");
    }

    boolean isString(int ahead) {
        return peek(ahead).kind == SqlBabelParserImplConstants.QUOTED_STRING;
    }

    /** Whether these words come, beginning so far ahead. */
    boolean has(int ahead, String... expected) {
        for (int i = 0; i < expected.length; i++) {
            if (!word(ahead + i).equals(expected[i])) {
                return false;
            }
        }
        return true;
    }

    /** Drops these words if they come next. */
    boolean skip(String... expected) {
        boolean found = has(0, expected);
        next += found ? expected.length : 0;
        return found;
    }

    Token take() {
        if (isAtEnd()) {
            throw new QueryError(peek(-1), "Syntax error: the query ends too early.");
        }
        return input.get(next++);
    }

    void copy() {
        output.add(take());
    }

    /** Adds keywords and signs. */
    void add(String... images) {
        insert(output.size(), images);
    }

    void insert(int position, String... images) {
        output.addAll(
                position,
                Stream.of(images)
                        .map(image -> token(requireNonNull(KINDS.get(image)), image))
                        .toList());
    }

    void addName(String name) {
        output.add(token(SqlBabelParserImplConstants.IDENTIFIER, name));
    }

    void addString(String text) {
        output.add(token(SqlBabelParserImplConstants.QUOTED_STRING, "'" + text.replace("'", "''") + "'"));
    }

    private Token token(int kind, String image) {
        Token place = peek(-1);
        Token token = new Token();
        token.kind = kind;
        token.image = image;
        token.beginLine = place.beginLine;
        token.beginColumn = place.beginColumn;
        token.endLine = place.endLine;
        token.endColumn = place.endColumn;
        return token;
    }
}
