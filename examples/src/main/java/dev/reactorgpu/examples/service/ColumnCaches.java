package dev.reactorgpu.examples.service;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * Caches the columns that requests ask for, and refreshes them when a dataset's files have changed. So an answer is never stale, whoever
 * wrote the files. The context closes the caches.
 */
@Component
final class ColumnCaches {
    /** Requests choose the columns, so their number needs a limit. Beyond it, they are read from the files. */
    static final int MOST = 16;

    private record Key(String dataset, List<String> columns) {}

    /** @param loaded loads the cache from these files once, for all requests that find the same ones, and again after a failure */
    private record Entry(FrameCache cache, Set<Datasets.FileState> files, Mono<Frame> loaded) {
        static Entry refreshing(FrameCache cache, Set<Datasets.FileState> files) {
            return new Entry(
                    cache, files, cache.refresh().thenReturn(cache.frame()).cacheInvalidateIf(frame -> false));
        }
    }

    private final GpuContext gpu;
    private final Datasets datasets;
    private final Map<Key, Entry> entries = new HashMap<>();

    ColumnCaches(GpuContext gpu, Datasets datasets) {
        this.gpu = gpu;
        this.datasets = datasets;
    }

    /** These columns of the dataset as it is now. */
    Mono<Frame> columns(String dataset, String... columns) {
        Key key = new Key(dataset, Stream.of(columns).distinct().sorted().toList());
        return datasets.find(dataset)
                .doOnError(ResponseStatusException.class, refusal -> forget(dataset))
                .flatMap(found -> {
                    Frame scan = Frame.scan(found.source()).select(key.columns().toArray(String[]::new));
                    // A column that does not exist must not take a place.
                    Mono<?> checked = has(key) ? Mono.empty() : scan.schema();
                    return checked.then(Mono.defer(() -> cached(key, scan, found.files())));
                });
    }

    private synchronized boolean has(Key key) {
        return entries.containsKey(key);
    }

    private synchronized Mono<Frame> cached(Key key, Frame scan, Set<Datasets.FileState> files) {
        Entry entry = entries.get(key);
        if (entry == null && entries.size() == MOST) {
            return Mono.just(scan);
        } else if (entry == null || !entry.files().equals(files)) {
            entry = Entry.refreshing(entry == null ? scan.cache(gpu, name(key)) : entry.cache(), files);
            entries.put(key, entry);
        }
        return entry.loaded();
    }

    /** A column's name may have a comma too, and the names of caches must differ. */
    private static String name(Key key) {
        return key.dataset()
                + key.columns().stream()
                        .map(column -> column.replace("\\", "\\\\").replace(",", "\\,"))
                        .toList();
    }

    /** For a dataset that is gone, or may no longer be read. */
    private synchronized void forget(String dataset) {
        entries.entrySet().removeIf(entry -> {
            boolean gone = entry.getKey().dataset().equals(dataset);
            if (gone) {
                entry.getValue().cache().close();
            }
            return gone;
        });
    }
}
