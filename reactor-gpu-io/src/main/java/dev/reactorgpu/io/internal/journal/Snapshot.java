package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it was before a commit or as it is after it, and never as it is in between.
 *
 * @param files the data files, in order of their paths
 * @param unfinished the roots of the datasets whose running or cut-off commits change some of them
 */
public record Snapshot(List<StoredFile> files, Set<String> unfinished) {
    private static final int ATTEMPTS = 30;
    private static final int THREADS = 16;

    /** Well above the tick of any storage's clock, and the usual difference between that clock and ours. */
    private static final long RECENT_MILLIS = 60_000;

    /** All the data files below a folder. */
    public static Snapshot of(Storage storage, String folder, FileFormat format) {
        return of(storage, folder, format, path -> true, path -> true);
    }

    /**
     * Lists the data files below a folder that {@code wanted} accepts. It blocks, and changes nothing.
     *
     * @param enter whether a folder could hold a wanted file
     */
    public static Snapshot of(
            Storage storage, String folder, FileFormat format, Predicate<String> enter, Predicate<String> wanted) {
        Lister lister = new Lister(storage, folder, format, enter, wanted);
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Snapshot snapshot = lister.attempt();
            if (snapshot != null) {
                return snapshot;
            }
            Backoff.sleep(attempt);
        }
        throw new DatasetException("Cannot list " + folder
                + ": commits keep changing it, or one was cut off and some of its files are gone.");
    }

    private record Lister(
            Storage storage, String folder, FileFormat format, Predicate<String> enter, Predicate<String> wanted) {
        /** Returns null if a commit may have changed the listing while it was made. */
        @Nullable
        Snapshot attempt() {
            // Their order does not matter here: a commit that ends between these looks has ended before the listing.
            Set<StoredFile> before = look(List.of(Lister::journals, Lister::marker));
            List<StoredFile> listed = list();
            Map<String, StoredFile> files = selected(listed);
            Set<String> paths = Set.copyOf(files.keySet());
            Set<String> unfinished = new TreeSet<>();
            // Datasets further down have journals of their own.
            Collection<StoredFile> journals = Stream.concat(before.stream(), listed.stream())
                    .filter(Lister::isJournal)
                    .collect(Collectors.toMap(StoredFile::path, file -> file, (first, second) -> first))
                    .values();
            boolean steady = journals.stream().allMatch(journal -> apply(journal, files, unfinished))
                    && before.equals(journalsThenMarkers())
                    && (before.stream().noneMatch(Lister::isRecentMarker)
                            || paths.equals(selected(list()).keySet()));
            return steady
                    ? new Snapshot(Sidecars.without(storage, format, List.copyOf(files.values())), unfinished)
                    : null;
        }

        private List<StoredFile> list() {
            List<StoredFile> listed = storage.list(folder, path -> {
                TableLogs.requireNone(folder, path, wanted, format);
                String name = Locations.name(path);
                return name.equals(ControlFolder.NAME)
                        || (!Locations.isHiddenFolder(name)
                                && !Locations.name(Locations.parent(path)).equals(ControlFolder.NAME)
                                && enter.test(path));
            });
            listed.forEach(file -> TableLogs.requireNone(folder, file.path(), wanted, format));
            return listed;
        }

        private Map<String, StoredFile> selected(List<StoredFile> listed) {
            Map<String, StoredFile> files = new TreeMap<>();
            listed.stream().filter(file -> isSelected(file.path())).forEach(file -> files.put(file.path(), file));
            return files;
        }

        private boolean isSelected(String path) {
            return path.startsWith(folder + "/")
                    && Locations.isVisible(Locations.below(folder, path))
                    && wanted.test(path);
        }

        private static boolean isJournal(StoredFile file) {
            return file.name().endsWith(ControlFolder.JOURNAL)
                    && Locations.name(Locations.parent(file.path())).equals(ControlFolder.NAME);
        }

        /** Markers are empty, so two that were written in one tick of the storage's clock look the same. */
        private static boolean isRecentMarker(StoredFile file) {
            return !isJournal(file) && System.currentTimeMillis() - file.modified() < RECENT_MILLIS;
        }

        /** The datasets that the folder may be part of. On S3, where each look is a request, only partition folders count. */
        private List<ControlFolder> datasets() {
            List<ControlFolder> datasets = new ArrayList<>(List.of(new ControlFolder(storage, folder)));
            String top = Locations.isS3(folder) ? HivePath.datasetRoot(folder) : "";
            for (String inner = folder; !inner.equals(top); inner = Locations.parent(inner)) {
                datasets.add(new ControlFolder(storage, Locations.parent(inner)));
            }
            return datasets;
        }

        /** A commit writes its marker before its journal goes, so in this order it cannot slip between the two looks. */
        private Set<StoredFile> journalsThenMarkers() {
            Set<StoredFile> state = look(List.of(Lister::journals));
            state.addAll(look(List.of(Lister::marker)));
            return state;
        }

        /** What the looks find in all those datasets. On S3 they share one round trip. */
        private Set<StoredFile> look(List<Function<ControlFolder, List<StoredFile>>> looks) {
            List<Supplier<List<StoredFile>>> requests = new ArrayList<>();
            for (ControlFolder dataset : datasets()) {
                looks.forEach(look -> requests.add(() -> dataset.root().equals(folder)
                        ? look.apply(dataset)
                        : storage.unlessDenied(() -> look.apply(dataset)).orElse(List.of())));
            }
            Set<StoredFile> found = new HashSet<>();
            Parallel.map(requests, Locations.isS3(folder) ? THREADS : 1, Supplier::get)
                    .forEach(found::addAll);
            return found;
        }

        private static List<StoredFile> journals(ControlFolder dataset) {
            return dataset.list().stream().filter(Lister::isJournal).toList();
        }

        private static List<StoredFile> marker(ControlFolder dataset) {
            return Stream.ofNullable(dataset.storage().find(dataset.marker())).toList();
        }

        /**
         * Keeps the new files if all are there, also those outside the listing, or else the old ones if all are there. Returns
         * false if neither holds.
         */
        private boolean apply(StoredFile file, Map<String, StoredFile> files, Set<String> unfinished) {
            String root = Locations.parent(Locations.parent(file.path()));
            Journal journal = Journal.read(new ControlFolder(storage, root), file);
            if (journal == null) {
                return false;
            }
            List<String> all =
                    journal.adds().stream().map(add -> root + "/" + add.path()).toList();
            List<String> added = all.stream().filter(this::isSelected).toList();
            List<String> deleted = journal.deletes().stream()
                    .map(path -> root + "/" + path)
                    .filter(this::isSelected)
                    .toList();
            if (added.isEmpty() && deleted.isEmpty()) {
                return true;
            }
            unfinished.add(root);
            boolean published = files.keySet().containsAll(added)
                    && JournalApplier.allExist(
                            storage,
                            all.stream().filter(path -> !isSelected(path)).toList(),
                            THREADS);
            if (!published && !files.keySet().containsAll(deleted)) {
                return false;
            }
            (published ? deleted : added).forEach(files::remove);
            return true;
        }
    }
}
