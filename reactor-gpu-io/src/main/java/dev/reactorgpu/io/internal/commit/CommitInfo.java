package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.internal.checkpoint.Progress;
import org.jspecify.annotations.Nullable;

/**
 * What a commit stores beside its files, and atomically with them.
 *
 * @param writeId a commit whose id the dataset remembers has no effect
 * @param rewrite whether the new files hold just the rows of those that they replace, so that a follower skips them
 */
public record CommitInfo(@Nullable String writeId, @Nullable StreamUpdate stream, boolean rewrite) {
    public static final CommitInfo NONE = new CommitInfo(null, null, false);
    public static final CommitInfo REWRITE = new CommitInfo(null, null, true);

    /**
     * Moves a stream's stored progress.
     *
     * @param expected the commit is refused unless this is stored. {@link Progress#START} stands for none
     */
    public record StreamUpdate(String id, Progress expected, Progress progress) {}

    public static CommitInfo ofWrite(@Nullable String writeId) {
        return new CommitInfo(writeId, null, false);
    }

    public static CommitInfo ofStream(String id, Progress expected, Progress progress) {
        return new CommitInfo(null, new StreamUpdate(id, expected, progress), false);
    }
}
