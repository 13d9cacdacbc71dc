package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a journal: publish, sync, delete, mark.
 *
 * <p>A commit takes effect when its last new file is in place, which with a {@link CommitLog} is its entry's seal. Until then {@link
 * Snapshot} shows the old files, none of which is deleted, and the commit can be undone.
 */
record JournalApplier(ControlFolder folder, String writer, Journal journal, int threads) {
    /** Puts the new files in place, or else takes them away again and throws. For a commit without a log. */
    void publishOrUndo() {
        try {
            publish();
        } catch (DatasetException failure) {
            afterFailure(failure, () -> {
                if (!isOldDataWhole()) {
                    throw new DatasetException("some of the files that it replaces are already gone.");
                }
                undo();
            });
            throw failure;
        }
    }

    /**
     * The same for a commit with a log.
     *
     * @param planned lacks the added files, whose versions are not known before
     * @return the entry as it was written
     */
    LogEntry publishOrUndo(LogEntry planned, Storage.Pending seal) {
        Storage storage = folder.storage();
        LogEntry entry = planned;
        try {
            publish();
            entry = planned.withAdded(
                    Parallel.map(added().stream().filter(Locations::isVisible).toList(), threads, this::published));
            folder.log().write(entry, writer);
            storage.publish(seal, folder.staging(writer));
            storage.syncFolder(Locations.parent(seal.path()));
        } catch (DatasetException failure) {
            AtomicBoolean sealed = new AtomicBoolean();
            afterFailure(failure, () -> sealed.set(keepIfSealed()));
            if (!sealed.get()) {
                throw failure;
            }
        }
        return entry;
    }

    private StoredFile published(String relative) {
        StoredFile file = folder.storage().find(absolute(relative));
        if (file == null) {
            throw new DatasetException(absolute(relative) + " was removed before its commit took effect.");
        }
        return file;
    }

    private void afterFailure(DatasetException failure, Runnable remedy) {
        try {
            remedy.run();
        } catch (DatasetException e) {
            throw new DatasetException(
                    "The commit to " + folder.root()
                            + " was cut off. A source shows all of its rows or none, and the next write keeps it so. "
                            + failure.getMessage() + " It cannot be undone either: " + e.getMessage(),
                    failure);
        }
    }

    /** Undoes the commit unless it has its seal. A follower may have seen that, so it is never taken back. */
    private boolean keepIfSealed() {
        Storage storage = folder.storage();
        String seal = folder.log().seal(journal.commit(), writer);
        if (storage.find(seal) == null) {
            // A writer that was only paused, or a request that is still on its way, can then no longer publish it.
            storage.discardStaged(folder.root(), folder.staging(writer));
            if (storage.find(seal) == null) {
                undo();
                return false;
            }
        }
        storage.syncFolder(Locations.parent(seal));
        return true;
    }

    /** Removes the old files and ends the commit, once it has taken effect. Takes its entry, if it has one. It can be repeated. */
    void complete(@Nullable LogEntry entry) {
        remove(journal.deletes());
        if (entry != null) {
            folder.log().finish(entry);
        }
        finish(true);
    }

    /** Ends a dead writer's commit in the state that readers are shown, and returns whether that is the new one. */
    boolean recover() {
        if (journal.isLogged()) {
            boolean sealed = keepIfSealed();
            if (sealed) {
                complete(folder.log().read(journal.commit()));
            }
            return sealed;
        } else if (isOldDataWhole()) {
            // A writer that was only paused could otherwise publish its last file after the others have been removed.
            folder.storage().discardStaged(folder.root(), folder.staging(writer));
            if (!allExist(folder.storage(), added().stream().map(this::absolute).toList(), threads)) {
                undo();
                return false;
            }
        }
        publish();
        complete(null);
        return true;
    }

    static boolean allExist(Storage storage, List<String> paths, int threads) {
        AtomicBoolean all = new AtomicBoolean(true);
        Parallel.forEach(paths, threads, path -> {
            if (all.get() && storage.find(path) == null) {
                all.set(false);
            }
        });
        return all.get();
    }

    private void publish() {
        Storage storage = folder.storage();
        if (touchesMarker()) {
            storage.delete(folder.marker());
        }
        Parallel.forEach(
                journal.adds(),
                threads,
                add -> storage.publish(new Storage.Pending(absolute(add.path()), add.token()), folder.staging(writer)));
        Parallel.forEach(foldersOf(added()), threads, storage::syncFolder);
    }

    /** A commit that only adds to the log is of no concern to other tools. */
    private boolean touchesMarker() {
        return !journal.isLogged()
                || !journal.adds().isEmpty()
                || !journal.deletes().isEmpty();
    }

    private boolean isOldDataWhole() {
        return allExist(
                folder.storage(),
                journal.replaced().stream().map(this::absolute).toList(),
                threads);
    }

    private void undo() {
        remove(added());
        if (journal.isLogged()) {
            folder.log().undo(journal.commit(), writer);
        }
        finish(journal.marked());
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
        if (mark && touchesMarker()) {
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
