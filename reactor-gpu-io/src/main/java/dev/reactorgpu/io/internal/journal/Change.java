package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;

/**
 * What a commit does to the files that a dataset has.
 *
 * @param replaced the data files that go
 * @param outdated the paths of the hidden files that go, such as other tools' checksums and summaries
 */
record Change(Kind kind, List<StoredFile> replaced, List<String> outdated) {
    enum Kind {
        /** It needs no log. It may replace some files. */
        PLAIN,
        /** As {@link #PLAIN}, but no old file stays. */
        OVERWRITE,
        APPEND,
        REWRITE
    }
}
