package dev.reactorgpu.jmh.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A data set with an integer column {@code key}, and a way to tell whether an output has its rows. */
interface Workload {
    String KEY = "key";

    String describe();

    /** Whether a codec gains anything on it. The peers then use Snappy and dictionaries, and otherwise neither. */
    boolean compresses();

    void generate(Path folder);

    /** Returns its own folder in the parent, after generating it if need be. That gets its name only once it is whole. */
    default Path keptIn(Path parent) throws IOException {
        Path folder = parent.resolve(describe().replace(",", "").replaceAll("\\W+", "-"));
        if (!Files.exists(folder)) {
            Path partial = Files.createTempDirectory(Files.createDirectories(parent), "partial");
            generate(partial);
            Files.move(partial, folder);
        }
        return folder;
    }

    /** Throws if a dataset that is partitioned by the key differs from the input. */
    void check(Path input, Path output);
}
