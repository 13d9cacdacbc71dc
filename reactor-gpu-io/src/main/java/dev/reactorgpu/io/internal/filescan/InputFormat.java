package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.listing.FileFormat;
import java.util.List;

/** A format that {@link FileScan} reads, with the user's options for it. It is a record or an enum, since Spark ships it. */
public interface InputFormat extends FileFormat {
    /**
     * Finds the columns that the files store, or takes the declared ones. It blocks.
     *
     * @param requireWanted fails once nobody waits for the answer. Long work calls it now and then
     */
    FileSchema resolve(SchemaOptions options, List<InputFile> files, Runnable requireWanted);
}
