package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.checkpoint.Progress;
import org.jspecify.annotations.Nullable;
import java.util.function.Function;
import java.util.TreeMap;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import java.time.Duration;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;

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
