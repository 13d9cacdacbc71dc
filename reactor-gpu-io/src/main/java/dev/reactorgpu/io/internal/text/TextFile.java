package dev.reactorgpu.io.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.RecordException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file's text as UTF-8, after decompression and after conversion from its charset. */
public record TextFile(InputFile input, Charset charset) {
    private static final int BLOCK = 64 << 10;

    public String path() {
        return input.path();
    }

    /** Whether the text is the stored bytes themselves, so that any part of it can be read without those before. */
    boolean isPlain() {
        return charset.equals(UTF_8) && !FileStreams.isCompressed(path());
    }

    InputStream open() throws IOException {
        InputStream bytes = FileStreams.open(input);
        return charset.equals(UTF_8) ? bytes : new Utf8Stream(bytes, charset);
    }

    /** See {@link TextPiece#fault}. The line counts from the one at {@code offset}. */
    public RecordException fault(long offset, long line, @Nullable String column, String problem) {
        return new RecordException(() -> "Cannot read " + place(offset, line, column) + ": " + problem);
    }

    /** Names a place for a message. It blocks, to count the lines before the offset. */
    public String place(long offset, long line, @Nullable String column) {
        return path() + ", line " + (lineBreaksBefore(offset) + line)
                + (column == null ? "" : ", column \"" + column + "\"");
    }

    DatasetException unreadable(IOException failure) {
        return new DatasetException(
                "Cannot read " + path() + ", which is damaged or not compressed as its name says: "
                        + Objects.toString(failure.getMessage(), "it ends too early")
                                .replaceFirst("\\.?$", "."),
                failure);
    }

    /** LF, CRLF and CR each count as one. */
    private long lineBreaksBefore(long offset) {
        try (InputStream text = open()) {
            byte[] block = new byte[BLOCK];
            long breaks = 0;
            byte previous = 0;
            for (long left = offset; left > 0; left -= BLOCK) {
                int count = text.readNBytes(block, 0, (int) Math.min(BLOCK, left));
                for (int i = 0; i < count; i++) {
                    breaks += block[i] == '\r' || (block[i] == '\n' && previous != '\r') ? 1 : 0;
                    previous = block[i];
                }
            }
            return breaks;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }
}
