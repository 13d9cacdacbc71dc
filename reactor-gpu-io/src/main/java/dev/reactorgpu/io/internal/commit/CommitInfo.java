package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.internal.checkpoint.Progress;
import org.jspecify.annotations.Nullable;

/**
 * What a commit stores beside its files, and atomically with them.
 *
 * @param writeId a commit whose id the dataset remembers has no effect
 */
public record CommitInfo(@Nullable String writeId, @Nullable StreamUpdate stream) {
    public static final CommitInfo NONE = new CommitInfo(null, null);

    /**
     * Moves a stream's stored progress.
     *
     * @param expected the commit is refused unless this is stored. {@link Progress#START} stands for none
     */
    public record StreamUpdate(String id, Progress expected, Progress progress) {}
}
