package dev.reactorgpu.io.internal.encode;

import org.apache.arrow.memory.ArrowBuf;

/** Some bytes of a buffer, which it borrows. */
public record Segment(ArrowBuf buffer, long from, long length) {
    long end() {
        return from + length;
    }
}
