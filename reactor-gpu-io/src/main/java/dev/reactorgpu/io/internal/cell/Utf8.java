package dev.reactorgpu.io.internal.cell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/** Checks text without keeping its characters. */
public final class Utf8 {
    private Utf8() {}

    public static boolean isValid(byte[] text, int from, int to) {
        return firstInvalid(text, from, to) < 0;
    }

    /** The index of the first byte that is no part of a character, or -1. */
    public static int firstInvalid(byte[] text, int from, int to) {
        int at = from;
        while (at < to && text[at] >= 0) {
            at++;
        }
        if (at == to) {
            return -1;
        }
        ByteBuffer rest = ByteBuffer.wrap(text, at, to - at);
        return UTF_8.newDecoder()
                        .decode(rest, CharBuffer.allocate(to - at), true)
                        .isError()
                ? rest.position()
                : -1;
    }
}
