package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a journal, from whichever step an earlier attempt reached: publish, sync, delete, mark.
 *
 * <p>Nothing old is deleted until everything new is in place. So if publishing fails, the commit can still be undone.
 */
record Replay(ControlFolder folder, String writer, Journal journal, int threads) {
    /** Returns null if the commit is complete, and the reason if it had to be undone. Throws if it is neither. */
    @Nullable
    DatasetException run() {
        Storage storage = folder.storage();
        try {
            storage.delete(folder.marker());
            Parallel.forEach(
                    journal.adds(),
                    threads,
                    add -> storage.publish(
                            new Storage.Pending(absolute(add.path()), add.token()), folder.staging(writer)));
            Parallel.forEach(foldersOf(added()), threads, storage::syncFolder);
        } catch (DatasetException failure) {
            undo(failure);
            return failure;
        }
        remove(journal.deletes());
        finish(true);
        return null;
    }

    private void undo(DatasetException cause) {
        Storage storage = folder.storage();
        try {
            if (journal.deletes().stream().anyMatch(path -> storage.find(absolute(path)) == null)) {
                throw new DatasetException("some of the files that it replaces are already gone.");
            }
            remove(added());
            finish(journal.marked());
        } catch (DatasetException e) {
            throw new DatasetException(cause.getMessage() + " It cannot be undone either: " + e.getMessage(), cause);
        }
    }

    private List<String> added() {
        return journal.adds().stream().map(Storage.Pending::path).toList();
    }

    private void remove(List<String> paths) {
        Storage storage = folder.storage();
        Parallel.forEach(paths, threads, path -> storage.delete(absolute(path)));
        List<String> folders = foldersOf(paths);
        folders.stream().filter(path -> !path.equals(folder.root())).forEach(storage::removeIfEmpty);
        // The deletions must be durable before the journal goes.
        Parallel.forEach(folders, threads, storage::syncFolder);
    }

    private void finish(boolean mark) {
        if (mark) {
            folder.putMarker(writer);
        }
        folder.storage().delete(folder.file(writer, ControlFolder.JOURNAL));
    }

    /** The folders that hold the files, up to the root, with children before their parents. */
    private List<String> foldersOf(List<String> paths) {
        TreeSet<String> folders = new TreeSet<>(Comparator.reverseOrder());
        for (String path : paths) {
            String parent = Locations.parent(absolute(path));
            while (folders.add(parent) && !parent.equals(folder.root())) {
                parent = Locations.parent(parent);
            }
        }
        return List.copyOf(folders);
    }

    private String absolute(String relative) {
        return folder.root() + "/" + relative;
    }
}
