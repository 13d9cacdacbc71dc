package dev.reactorgpu.io.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.io.internal.filescan.BlockStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;
import org.jspecify.annotations.Nullable;

/**
 * Text of another charset as UTF-8. Bytes that are invalid there come out as a byte that is invalid in UTF-8, so the parser
 * names their line and column.
 */
final class Utf8Stream extends BlockStream {
    private static final int BLOCK = 64 << 10;
    private static final String LONE_SURROGATE = String.valueOf(Character.MIN_LOW_SURROGATE);

    private final Reader reader;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final CharBuffer chars = CharBuffer.allocate(BLOCK);
    private final ByteBuffer bytes = ByteBuffer.allocate(3 * BLOCK);

    Utf8Stream(InputStream source, Charset charset) {
        reader = new InputStreamReader(
                source,
                charset.newDecoder()
                        .replaceWith(LONE_SURROGATE)
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE));
    }

    @Override
    protected @Nullable ByteBuffer nextBlock() throws IOException {
        if (reader.read(chars) < 0) {
            return null;
        }
        chars.flip();
        bytes.clear();
        while (encoder.encode(chars, bytes, false).isError()) {
            chars.get();
            bytes.put((byte) 0xFF);
        }
        chars.compact();
        return bytes.flip();
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
