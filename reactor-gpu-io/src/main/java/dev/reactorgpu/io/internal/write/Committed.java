package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitInfo.StreamUpdate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did.
 *
 * @param files in order of their paths
 * @param progress what it stored with them
 * @param repeated whether it did nothing, because its write id had been committed before
 */
public record Committed(
        List<StagedFiles.File> files, @Nullable Progress progress, boolean repeated) {
    public static final Committed REPEATED = new Committed(List.of(), null, true);

    public static Committed of(List<StagedFiles.File> files, @Nullable StreamUpdate stream) {
        return new Committed(files, stream == null ? null : stream.progress(), false);
    }
}
