package dev.reactorgpu.io.internal.csv;

import org.jspecify.annotations.Nullable;

/** A way to write numbers or dates other than the one that {@link CellParser} reads. */
public sealed interface Spelling permits NumberSpelling, DateSpelling {
    /** Rewrites cells for {@link CellParser}. Thread-safe. */
    interface Rewriter {
        /** Gives null if the cell is not spelled so. */
        byte @Nullable [] rewrite(byte[] text, int from, int to);
    }

    Rewriter rewriter();

    /** For a message, to follow the expected type. */
    String describe();
}
