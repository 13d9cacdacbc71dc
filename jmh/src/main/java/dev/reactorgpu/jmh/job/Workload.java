package dev.reactorgpu.jmh.job;

import java.nio.file.Path;

/** A data set with an integer column {@code key}, and a way to tell whether an output has its rows. */
interface Workload {
    String KEY = "key";

    String describe();

    /** Whether a codec gains anything on it. The peers then use Snappy and dictionaries, and otherwise neither. */
    boolean compresses();

    void generate(Path folder);

    /** Throws if a dataset that is partitioned by the key differs from the input. */
    void check(Path input, Path output);
}
