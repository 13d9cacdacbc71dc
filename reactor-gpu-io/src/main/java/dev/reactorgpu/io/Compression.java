package dev.reactorgpu.io;

/** The codec of a sink's pages. */
public enum Compression {
    /** Snappy for the columns that it shrinks, and none for the others, such as most vectors. */
    AUTO,
    NONE,
    SNAPPY,
    ZSTD
}
