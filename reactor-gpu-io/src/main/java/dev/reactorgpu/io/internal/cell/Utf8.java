package dev.reactorgpu.io.internal.cell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/** Checks text without keeping its characters. */
public final class Utf8 {
    private Utf8() {}

    public static boolean isValid(byte[] text, int from, int to) {

        int at = from;
        while (at < to && text[at] >= 0) {
            at++;
        }
        return at == to
                || !UTF_8.newDecoder()
                        .decode(ByteBuffer.wrap(text, at, to - at), CharBuffer.allocate(to - at), true)
                        .isError();
    }
}
