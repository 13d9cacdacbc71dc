package dev.reactorgpu.io.internal.text;

import java.nio.ByteBuffer;

/** Knows where the records of a text format end. Thread-safe. */
public interface RecordEnds {
    /** For formats whose records cannot hold a line break. */
    RecordEnds LINES = text -> {
        int end = text.limit();
        while (end > 0 && text.get(end - 1) != '\n') {
            end--;
        }
        return end;
    };

    /**
     * The position after the line break that ends the last whole record, or 0 if there is none.
     *
     * @param text little-endian. A record begins at its position 0, and more text follows its limit
     */
    int last(ByteBuffer text);
}
