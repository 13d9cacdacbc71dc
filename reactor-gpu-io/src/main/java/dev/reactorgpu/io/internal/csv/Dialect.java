package dev.reactorgpu.io.internal.csv;

/**
 * How a file's text falls into fields. A quote is special only as the first byte of a field, and within that field is doubled.
 *
 * @param spaced whether a space after a delimiter belongs to it. White space around quoted fields is then dropped too
 */
public record Dialect(char delimiter, boolean spaced, boolean quotes) {
    public static boolean isDelimiter(char symbol) {
        return symbol > 0 && symbol < 0x80 && symbol != '"' && !isLineBreak(symbol);
    }

    static boolean isLineBreak(int symbol) {
        return symbol == '\n' || symbol == '\r';
    }

    /** As messages spell it. */
    String describe() {
        return delimiter == '\t' ? "a tab" : "\"" + delimiter + "\"";
    }
}
