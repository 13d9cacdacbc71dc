package dev.reactorgpu.io.internal.text;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.filescan.RecordException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Whole records of a file, as UTF-8 that is not yet checked. Only a file's last piece may lack the final line break.
 *
 * @param buffer holds the text from its start. It is pinned on the GPU backend
 * @param offset where the piece lies in the file's text
 */
public record TextPiece(TextFile file, long offset, ArrowBuf buffer, int length) implements Resource {
    /** A little-endian view. */
    public ByteBuffer text() {
        return Buffers.view(buffer, 0, length);
    }

    /**
     * An error in this piece.
     *
     * @param line counts from 1 within this piece
     * @param column null if the fault is the whole record's
     * @param problem one or more sentences, the first of which begins in lower case
     */
    public RecordException fault(long line, @Nullable String column, String problem) {
        return file.fault(offset, line, column, problem);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
