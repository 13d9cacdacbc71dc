package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the footers of a source's files. Thread-safe, and its methods block. */
final class FooterReader {
    static final int THREADS = 16;

    private static final int LOCAL_AT_ONCE = 64;
    private static final int REMOTE_AT_ONCE = 256;

    private final Map<StoredFile, ByteBuffer> prefetched = new ConcurrentHashMap<>();
    private final @Nullable FooterCache cache;

    FooterReader(@Nullable FooterCache cache) {
        this.cache = cache;
    }

    /** How many of these files' footers to read in one step. On object storage, each step waits for a round trip. */
    static int atOnce(List<InputFile> files) {
        return !files.isEmpty() && Locations.isS3(files.get(0).path()) ? REMOTE_AT_ONCE : LOCAL_AT_ONCE;
    }

    /** Fetches the ends of these files in one round trip, so that later reads need none. They stay until {@link #release}. */
    void prefetch(Stream<InputFile> files) {
        try {
            prefetched.putAll(fetchTails(files));
        } catch (DatasetException ignored) {
            // Whoever needs that file fetches it again, and reports it.
        }
    }

    void release(List<InputFile> files) {
        files.forEach(file -> prefetched.remove(file.stored()));
    }

    Footer read(InputFile file) {
        return read(file, prefetched.get(file.stored()));
    }

    private Footer read(InputFile file, @Nullable ByteBuffer tail) {
        Footer known = cached(file);
        if (known != null) {
            return known;
        }
        Footer footer = Footer.read(file.storage(), file.stored(), tail);
        if (cache != null) {
            cache.add(footer);
        }
        return footer;
    }

    private @Nullable Footer cached(InputFile file) {
        return cache == null ? null : cache.find(file.stored());
    }

    /** Fetches the ends of those files that are on object storage, all at once, and returns a reader for any file. */
    Function<InputFile, Footer> prepare(Stream<InputFile> files) {
        Map<StoredFile, ByteBuffer> tails =
                fetchTails(files.filter(file -> !prefetched.containsKey(file.stored()) && cached(file) == null));
        return file -> tails.containsKey(file.stored()) ? read(file, tails.get(file.stored())) : read(file);
    }

    private static Map<StoredFile, ByteBuffer> fetchTails(Stream<InputFile> files) {
        Map<StoredFile, ByteBuffer> tails = new HashMap<>();
        ReadBatch batch = new ReadBatch();
        files.filter(file -> Locations.isS3(file.path()))
                .forEach(file -> tails.put(file.stored(), Footer.requestTail(batch, file.storage(), file.stored())));
        batch.run();
        return tails;
    }

    List<Footer> readAll(List<InputFile> files) {
        return Parallel.map(files, THREADS, prepare(files.stream()));
    }

    /** For a look ahead. A file that cannot be read is reported by the scan, if that ever needs it. */
    Optional<Footer> tryRead(InputFile file) {
        return attempt(this::read, file);
    }

    List<Optional<Footer>> tryReadAll(List<InputFile> files) {
        try {
            Function<InputFile, Footer> reader = prepare(files.stream());
            return Parallel.map(files, THREADS, file -> attempt(reader, file));
        } catch (DatasetException oneOfThem) {
            return Parallel.map(files, THREADS, this::tryRead);
        }
    }

    private static Optional<Footer> attempt(Function<InputFile, Footer> reader, InputFile file) {
        try {
            return Optional.of(reader.apply(file));
        } catch (DatasetException e) {
            return Optional.empty();
        }
    }
}
