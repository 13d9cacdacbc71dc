package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that a user said about a sink. */
public record WriteSpec(
        String root,
        List<String> keys,
        Mode mode,
        OutputFormat<?> format,
        WriteTarget target,
        long maxFileBytes,
        long maxFileRows,
        int maxOpenFiles,
        Function<String, Storage> storages,
        String streamId,
        @Nullable String writeId) {
    /** What to do with the data that is already there. */
    public enum Mode {
        ERROR,
        APPEND,
        OVERWRITE,
        OVERWRITE_PARTITIONS
    }

    /** An empty one, for one write. */
    public ReadSet newReadSet() {
        return new ReadSet(storages, root);
    }

    /** The failure for a row whose file would take this much. */
    public DatasetException rowTooLarge(long fileBytes) {
        return new DatasetException("A file of " + root + " with a single row would take " + Sizes.format(fileBytes)
                + ", but the most for a file is " + Sizes.format(maxFileBytes) + ". Raise maxFileSize.");
    }

    /** What the dataset has stored for this stream. It blocks. */
    public Progress storedProgress() {
        return target.progress(this);
    }

    /** See {@link WriteTarget#begin}. */
    public DatasetWrite begin(ReadSet reads, BooleanSupplier cancelled) {
        return target.begin(this, reads, cancelled);
    }

    DatasetLocation location() {
        return new DatasetLocation(storages.apply(root), root, format.fileFormat());
    }

    /** How many files are written at once. */
    int threads() {
        return Math.min(maxOpenFiles, Stages.WINDOW);
    }
}
