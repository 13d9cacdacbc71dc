package dev.reactorgpu.io;

/** What a sink does with data that is already at its location. */
public enum WriteMode {
    /** Refuses to write. */
    ERROR,
    /** Adds files. The schema and the partition columns must be the dataset's. */
    APPEND,
    /** Replaces every data file. */
    OVERWRITE,
    /** Replaces the partitions that get rows, and keeps the others. */
    OVERWRITE_PARTITIONS
}
