package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.io.internal.stream.Framer;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Cuts chunks into blocks of whole lines, and refuses a long line without waiting for its end. */
final class LineFramer implements Framer<byte[]> {
    private final int leastBytes;
    private final SizeLimit lineLimit;
    private ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private long line = 1;
    private long lineBytes;

    /** @param leastBytes of every block but the last */
    LineFramer(int leastBytes, SizeLimit lineLimit) {
        this.leastBytes = leastBytes;
        this.lineLimit = lineLimit;
    }

    @Override
    public List<byte[]> accept(byte[] chunk) {
        int whole = 0;
        for (int at = 0; at < chunk.length; at++) {
            if (chunk[at] == '\n') {
                line++;
                lineBytes = 0;
                whole = at + 1;
            } else if (++lineBytes > lineLimit.bytes()) {
                throw lineLimit.exceededBy("Line " + line);
            }
        }
        pending.write(chunk, 0, whole);
        List<byte[]> blocks = whole > 0 && pending.size() >= leastBytes ? end() : List.of();
        pending.write(chunk, whole, chunk.length - whole);
        return blocks;
    }

    @Override
    public List<byte[]> end() {
        byte[] block = pending.toByteArray();
        pending = new ByteArrayOutputStream();
        return List.of(block);
    }
}
