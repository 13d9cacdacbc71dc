package dev.reactorgpu.io.internal.cudf;

import dev.reactorgpu.internal.util.Sizes;

/** Hands out places in one device buffer, which is allocated once its size is known. */
final class Arena {
    /** The kernels load whole words, so they reach this far past the end of anything. */
    static final long SPARE_BYTES = 16;

    private long bytes;

    long reserve(long size) {
        long start = bytes;
        bytes += Sizes.roundUp(size + SPARE_BYTES, SPARE_BYTES);
        return start;
    }

    long bytes() {
        return bytes;
    }
}
