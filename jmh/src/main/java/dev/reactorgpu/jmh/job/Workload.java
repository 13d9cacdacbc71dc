package dev.reactorgpu.jmh.job;

import java.io.IOException;
import java.nio.file.Path;

/** A data set with an integer column {@code key}, and a way to tell whether an output has its rows. */
interface Workload {
    String KEY = "key";

    String describe();

    /** Whether a codec gains anything on it. The peers then use Snappy and dictionaries, and otherwise neither. */
    boolean compresses();

    void generate(Path folder);

    /** Returns its own folder in the parent, after generating it if need be. */
    default Path keptIn(Path parent) throws IOException {
        return Folders.keptIn(parent, describe(), this::generate);
    }

    /** Throws if a dataset that is partitioned by the key differs from the input. */
    void check(Path input, Path output);
}
