package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.util.Resource;
import org.jspecify.annotations.Nullable;

/** Cuts one file into pieces. One thread at a time uses it, and its methods block. */
public interface PieceReader extends Resource {
    /** The next piece, of about this size unless a single record is larger, or null at the end. The caller owns it. */
    @Nullable
    FilePiece next(int bytes);

    /** Whether {@link #next} is known to give no more. */
    boolean hasEnded();

    /** Whether the file is known not to have the wanted column at this position. */
    default boolean lacks(int column) {
        return false;
    }

    /** How far into the stored file the pieces so far reach, or less if that is not known. */
    default long storedBytesRead() {
        return 0;
    }
}
