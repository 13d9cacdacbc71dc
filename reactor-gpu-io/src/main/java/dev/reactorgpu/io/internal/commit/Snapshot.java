package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists a dataset as it was before a commit or as it is after it, and never as it is in between. It changes nothing. */
public final class Snapshot {
    private static final int ATTEMPTS = 30;

    private Snapshot() {}

    /**
     * The visible files below {@code folder} that {@code wanted} accepts, in order of their paths.
     *
     * @param root the dataset's root, which is {@code folder} or above it
     * @param enter whether a folder could hold a wanted file
     */
    public static List<StoredFile> list(
            Storage storage, String root, String folder, Predicate<String> enter, Predicate<String> wanted) {
        ControlFolder control = new ControlFolder(storage, root);
        Predicate<String> selected = path -> path.startsWith(folder + "/")
                && Locations.isVisible(Locations.below(folder, path))
                && wanted.test(path);
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Set<StoredFile> before = state(control);
            List<StoredFile> listed = storage.list(folder, path -> {
                String name = Locations.name(path);
                return name.equals(ControlFolder.NAME)
                        || (!Locations.isHiddenFolder(name)
                                && !Locations.name(Locations.parent(path)).equals(ControlFolder.NAME)
                                && enter.test(path));
            });
            TreeMap<String, StoredFile> files = new TreeMap<>();
            listed.stream().filter(file -> selected.test(file.path())).forEach(file -> files.put(file.path(), file));
            // Datasets further down have journals of their own.
            Collection<StoredFile> journals = Stream.concat(before.stream(), listed.stream())
                    .filter(Snapshot::isJournal)
                    .collect(Collectors.toMap(StoredFile::path, file -> file, (first, second) -> first))
                    .values();
            if (journals.stream().allMatch(journal -> apply(storage, journal, files, selected))
                    && before.equals(state(control))) {
                return List.copyOf(files.values());
            }
            Pause.randomly(attempt);
        }
        throw new DatasetException("Cannot list " + folder
                + ": commits keep changing it, or one was cut off and some of its files are gone.");
    }

    private static boolean isJournal(StoredFile file) {
        return file.name().endsWith(ControlFolder.JOURNAL)
                && Locations.name(Locations.parent(file.path())).equals(ControlFolder.NAME);
    }

    /** Every commit changes the journals or the marker. The marker is written before the journal goes. */
    private static Set<StoredFile> state(ControlFolder control) {
        Set<StoredFile> state =
                control.list().stream().filter(Snapshot::isJournal).collect(Collectors.toCollection(HashSet::new));
        StoredFile marker = control.storage().find(control.marker());
        if (marker != null) {
            state.add(marker);
        }
        return state;
    }

    /** Keeps the new files if all are there, or else the old ones if all are there. Returns false if neither holds. */
    private static boolean apply(
            Storage storage, StoredFile file, Map<String, StoredFile> files, Predicate<String> selected) {
        String root = Locations.parent(Locations.parent(file.path()));
        Journal journal = Journal.read(new ControlFolder(storage, root), file);
        if (journal == null) {
            return false;
        }
        List<String> added = journal.adds().stream()
                .map(add -> root + "/" + add.path())
                .filter(selected)
                .toList();
        List<String> deleted = journal.deletes().stream()
                .map(path -> root + "/" + path)
                .filter(selected)
                .toList();
        boolean published = files.keySet().containsAll(added);
        if (!published && !files.keySet().containsAll(deleted)) {
            return false;
        }
        (published ? deleted : added).forEach(files::remove);
        return true;
    }
}
