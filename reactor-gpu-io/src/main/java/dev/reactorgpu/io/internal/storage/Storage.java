package dev.reactorgpu.io.internal.storage;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.spill.SpillStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where datasets lie. Paths are absolute, use {@code /}, and do not end in one.
 *
 * <p>Every method blocks, is thread-safe, holds a descriptor only while it runs, and reports a failure as a {@link
 * DatasetException} that names the path.
 */
public interface Storage {
    /** A part of a file, and where to put it. */
    record Range(long offset, ByteBuffer target) {
        public static List<Range> inParts(List<Range> ranges, int partBytes) {
            List<Range> parts = new ArrayList<>();
            for (Range range : ranges) {
                for (int done = 0, length; done < range.target.remaining(); done += length) {
                    length = Math.min(partBytes, range.target.remaining() - done);
                    parts.add(
                            new Range(range.offset + done, range.target.slice(range.target.position() + done, length)));
                }
            }
            return parts;
        }
    }

    /** A finished file that nobody sees until it is published. The token is all that another process needs for that. */
    record Pending(String path, String token) {}

    /** A file that is being written. */
    interface Staged {
        /** Parts may arrive in any order and from several threads. Borrows the buffers. */
        void write(long offset, List<ByteBuffer> bytes);

        /** Makes it durable, after the last write has returned. */
        Pending finish();

        /** Frees the buffers of a file that will not be finished. No write may be running. */
        void abandon();
    }

    /** Returns the file, or null if there is none or the path is a folder. */
    @Nullable
    StoredFile find(String path);

    /** Whether the file is still in its place as it was listed. */
    default boolean isUnchanged(StoredFile file) {
        StoredFile now = find(file.path());
        return now != null
                && now.size() == file.size()
                && (file.version().isEmpty() || now.version().equals(file.version()));
    }

    /** The files below a folder, in any order. It may skip the folders that {@code enter} refuses. */
    List<StoredFile> list(String folder, Predicate<String> enter);

    /** The files directly in a folder. */
    List<StoredFile> listShallow(String folder);

    /** The names in a folder that holds only files. For a small folder, they are those of one moment. */
    default List<String> names(String folder) {
        return listShallow(folder).stream().map(StoredFile::name).toList();
    }

    /** Fills the ranges, or fails if the file has changed since it was listed. It finds one that is among the {@link ReplacedFiles}. */
    void read(StoredFile file, List<Range> ranges);

    /** The same for several files, which a storage with slow requests reads together. */
    default void read(Map<StoredFile, List<Range>> files) {
        files.forEach(this::read);
    }

    /** Creates or replaces a small file, durably and at once. {@code scratch} is a hidden path that it may use. */
    void put(String path, byte[] bytes, String scratch);

    /** Creates an empty file unless it exists. It is durable once its folder is synced. */
    void touch(String path);

    /** Does nothing if there is no such file. */
    void delete(String path);

    /**
     * Begins the file {@code path}, whose name must contain the name of the writer's {@code stagingFolder}.
     *
     * @param buffers where bytes can wait until there are enough to send
     */
    Staged stage(String path, String stagingFolder, SpillStore buffers);

    /** Stages and finishes an empty file. */
    Pending stageEmpty(String path, String stagingFolder);

    /** Makes the file visible. Does nothing if it already is. */
    void publish(Pending file, String stagingFolder);

    /** Removes all that a writer has staged for the dataset at {@code root} and not published. */
    void discardStaged(String root, String stagingFolder);

    /** Makes the folder's entries durable, if it still exists. */
    void syncFolder(String folder);

    /** Removes the folder if it is empty, and returns whether it did. */
    boolean removeIfEmpty(String folder);

    /** A name for the folder that is the same however it is reached, and that no folder elsewhere has. */
    String identify(String folder);

    /** Whether a failure of this storage means that the caller lacks a permission. */
    boolean isDenied(DatasetException failure);

    /** For a look beyond the given location, which a permission that covers only that location must not prevent. */
    default <T> Optional<T> unlessDenied(Supplier<@Nullable T> request) {
        try {
            return Optional.ofNullable(request.get());
        } catch (DatasetException e) {
            if (isDenied(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    default byte[] readAll(StoredFile file) {
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(file.size()));
        read(file, List.of(new Range(0, bytes)));
        return bytes.array();
    }
}
