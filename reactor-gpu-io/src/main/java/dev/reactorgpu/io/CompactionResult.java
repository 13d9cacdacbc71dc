package dev.reactorgpu.io;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.compaction.Compaction;
import dev.reactorgpu.io.internal.write.StagedFiles;

/** What a compaction has committed. All counts are 0 if there was nothing to merge. */
public final class CompactionResult {
    private final Compaction.Summary summary;

    CompactionResult(Compaction.Summary summary) {
        this.summary = summary;
    }

    public int replacedFileCount() {
        return summary.replacedFiles();
    }

    public int newFileCount() {
        return summary.written().size();
    }

    /** Of the new files, which have the rows of the replaced ones. */
    public long rowCount() {
        return summary.written().stream().mapToLong(StagedFiles.File::rows).sum();
    }

    /** Of the new files. */
    public long byteSize() {
        return summary.written().stream().mapToLong(StagedFiles.File::bytes).sum();
    }

    @Override
    public String toString() {
        return "CompactionResult[" + replacedFileCount() + " files into " + newFileCount() + ", " + rowCount()
                + " rows, " + Sizes.format(byteSize()) + "]";
    }
}
