package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a write that happens once, however many processes stage its files. Its methods block. */
public interface DatasetWrite extends Resource {
    /** Whether its write id had been committed when it began, so that staging would be in vain. */
    boolean isRepeated();

    WriteHandle handle();

    /** Whether committing no files would leave a dataset that has no schema. */
    boolean needsFileForSchema();

    /** Publishes exactly these files, as the write's mode says. */
    Committed commit(List<StagedFiles> tasks, CommitInfo.@Nullable StreamUpdate stream);

    default Committed commit(List<StagedFiles> tasks) {
        return commit(tasks, null);
    }

    /** One of many commits, of tables that had a schema. */
    Committed append(StagedFiles staged, CommitInfo.@Nullable StreamUpdate stream);

    /** Closes a write that other processes staged for. One that still found it open has left its files to us. */
    void closeShared();
}
