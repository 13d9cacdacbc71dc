package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a benchmark puts its files. */
public final class FolderOptions {
    @Option(names = "--folder", description = "Where the files go. By default /dev/shm.")
    @Nullable
    Path parent;

    @Option(names = "--data", description = "Keep the input in this folder, and use it again if it is there.")
    @Nullable
    Path data;

    public Path newScratch() throws IOException {
        return Folders.newScratch(parent);
    }

    /** The folder that holds the generated input. */
    public Path inputs(Path scratch) {
        return requireNonNullElse(data, scratch);
    }
}
