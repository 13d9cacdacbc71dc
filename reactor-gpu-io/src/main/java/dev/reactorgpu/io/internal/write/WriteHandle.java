package dev.reactorgpu.io.internal.write;

import org.jspecify.annotations.Nullable;

/**
 * All that it takes to stage files for a write, in any process.
 *
 * @param existing one of the dataset's files when the write began, if old files may stay. The commit checks the others
 */
public record WriteHandle(
        WriteSpec spec, String writer, @Nullable ExistingFile existing) {}
