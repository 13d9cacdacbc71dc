package dev.reactorgpu.io.internal.stream;

import java.util.List;

/** Cuts the chunks of one body, which may end anywhere, into frames on the heap. It never blocks. */
public interface Framer<F> {
    /** Returns the frames that the chunk completes. */
    List<F> accept(byte[] chunk);

    /** Returns the frames that the body's end completes. */
    List<F> end();
}
