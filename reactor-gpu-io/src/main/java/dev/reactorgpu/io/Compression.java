package dev.reactorgpu.io;

/** The codec of a sink's files. */
public enum Compression {
    /** For Parquet, Snappy for the columns that it shrinks, and none for the others, such as most vectors. Otherwise none. */
    AUTO,
    NONE,
    /** For Parquet only. */
    SNAPPY,
    ZSTD,
    /** For CSV and JSON lines only. */
    GZIP
}
