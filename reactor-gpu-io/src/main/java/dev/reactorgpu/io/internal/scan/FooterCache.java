package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The most recently used footers, by their files' versions. Thread-safe. */
final class FooterCache {
    /** On a cluster, the driver and each stage's tasks need the same footers one after the other. */
    static final FooterCache ON_CLUSTER = new FooterCache(DatasetFooters.MOST_CHUNKS);

    private final long mostChunks;
    private final Map<StoredFile, Footer> footers = new LinkedHashMap<>(16, 0.75f, true);
    private long chunks;

    FooterCache(long mostChunks) {
        this.mostChunks = mostChunks;
    }

    synchronized @Nullable Footer find(StoredFile file) {
        return footers.get(file);
    }

    synchronized void add(Footer footer) {
        if (footers.putIfAbsent(footer.file(), footer) == null) {
            chunks += weight(footer);
        }
        for (Iterator<Footer> oldest = footers.values().iterator(); chunks > mostChunks; oldest.remove()) {
            chunks -= weight(oldest.next());
        }
    }

    /** The schema takes about as much as two row groups. */
    private static long weight(Footer footer) {
        return (footer.metadata().row_groups.size() + 2L)
                * footer.metadata().schema.size();
    }
}
