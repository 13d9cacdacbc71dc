package dev.reactorgpu.io.internal.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a compaction keeps a copy of each file that it replaces, so that whoever listed the file before can still read it.
 *
 * <p>Some tools take everything below a dataset's folder for data, hidden or not. So a copy begins with the file's bytes and ends with a
 * footer that declares no rows, and its path has the same partition keys.
 */
public final class ReplacedFiles {
    /** The folder of a dataset's commit log. Its name is not a dot file's, so that {@code rm -r *} and {@code cp -r *} include it. */
    public static final String LOG_FOLDER = "_reactor-gpu-log";

    private ReplacedFiles() {}

    /** The folder below which all copies of a dataset are. */
    public static String folder(String root) {
        return root + "/" + LOG_FOLDER + "/replaced";
    }

    /** The folder that holds just this file's copy. */
    public static String folderOf(String root, StoredFile file) {
        return Locations.parent(folder(root) + "/" + Locations.below(root, file.path())) + "/"
                + Locations.nameFor(file.name() + "\n" + file.version());
    }

    /** Looks in each folder above the file, since a reader need not know which is the dataset's root. It blocks. */
    public static @Nullable StoredFile find(Storage storage, StoredFile file) {
        String root = Locations.parent(file.path());
        for (; !root.isEmpty() && !Locations.S3.startsWith(root); root = Locations.parent(root)) {
            String folder = folderOf(root, file);
            for (StoredFile copy :
                    storage.unlessDenied(() -> storage.listShallow(folder)).orElse(List.of())) {
                if (copy.size() > file.size()) {
                    return copy;
                }
            }
        }
        return null;
    }
}
