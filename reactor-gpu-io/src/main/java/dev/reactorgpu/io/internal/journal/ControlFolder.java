package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hidden folder of a dataset. Each writer has {@code ID.lease} and a staging folder {@code ID} there, and while it
 * commits also {@code ID.lock} and {@code ID.journal}.
 */
record ControlFolder(Storage storage, String root) {
    static final String NAME = ".reactor-gpu";
    static final String LEASE = ".lease";
    static final String LOCK = ".lock";
    static final String JOURNAL = ".journal";

    String path() {
        return root + "/" + NAME;
    }

    String marker() {
        return root + "/_SUCCESS";
    }

    String staging(String writer) {
        return path() + "/" + writer;
    }

    String file(String writer, String suffix) {
        return staging(writer) + suffix;
    }

    String relative(String path) {
        return Locations.below(root, path);
    }

    CommitLog log() {
        return new CommitLog(storage, root);
    }

    List<StoredFile> list() {
        return storage.listShallow(path());
    }

    static String writerOf(StoredFile file) {
        return file.name().split("\\.", -1)[0];
    }

    void put(String writer, String suffix, byte[] bytes) {
        storage.put(file(writer, suffix), bytes, file(writer, suffix + ".part"));
    }

    /** It is empty, because Polars refuses a folder in which any other file than Parquet has content. */
    void putMarker(String writer) {
        storage.put(marker(), new byte[0], file(writer, ".marker.part"));
    }

    /** Returns null if the file has gone or changed since it was listed. */
    byte @Nullable [] readIfUnchanged(StoredFile file) {
        return readIfUnchanged(file, true);
    }

    private byte @Nullable [] readIfUnchanged(StoredFile file, boolean again) {
        try {
            return storage.readAll(file);
        } catch (DatasetException e) {
            if (!storage.isUnchanged(file)) {
                return null;
            } else if (!again) {
                throw e;
            }
            // A fast writer's next journal can look the same, within one tick of the storage's clock.
            return readIfUnchanged(file, false);
        }
    }

    /** Removes all traces of a writer that has no journal. Its lease goes last, so that a cut-off removal is repeated. */
    void forget(String writer) {
        storage.discardStaged(root, staging(writer));
        list().stream()
                .filter(file -> writerOf(file).equals(writer) && !file.name().endsWith(LEASE))
                .forEach(file -> storage.delete(file.path()));
        storage.delete(file(writer, LEASE));
    }
}
