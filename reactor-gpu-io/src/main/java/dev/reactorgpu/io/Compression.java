package dev.reactorgpu.io;

/** The codec of a sink's files. Text files can also have gzip: see {@link CsvSink#gzip}. */
public enum Compression {
    /** For Parquet, Snappy for the columns that it shrinks, and none for the others, such as most vectors. Otherwise none. */
    AUTO,
    NONE,
    SNAPPY,
    ZSTD
}
