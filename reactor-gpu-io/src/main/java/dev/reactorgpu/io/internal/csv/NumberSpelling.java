package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers with a decimal mark. The other mark, or a space, may stand between groups of three digits. */
public enum NumberSpelling implements Spelling {
    POINT('.', ','),
    COMMA(',', '.');

    private final char mark;
    private final char grouping;
    private final Pattern grouped;

    NumberSpelling(char mark, char grouping) {
        this.mark = mark;
        this.grouping = grouping;
        grouped = Pattern.compile("[+-]?[1-9]\\d{0,2}(?:[" + grouping + "\\h]\\d{3}){1,20}(?:[" + mark + "]\\d+)?");
    }

    @Override
    public Rewriter rewriter() {
        return this::rewrite;
    }

    private byte @Nullable [] rewrite(byte[] text, int from, int to) {
        byte[] plain = new byte[to - from];
        int size = 0;
        for (int i = from; i < to; i++) {
            if (text[i] != grouping && text[i] > ' ') {
                plain[size++] = text[i] == mark ? (byte) '.' : text[i];
            }
        }
        if (size == plain.length) {
            return plain;
        }
        return grouped.matcher(new String(text, from, to - from, UTF_8)).matches() ? Arrays.copyOf(plain, size) : null;
    }

    @Override
    public String describe() {
        return "with a decimal " + name().toLowerCase(Locale.ROOT);
    }
}
