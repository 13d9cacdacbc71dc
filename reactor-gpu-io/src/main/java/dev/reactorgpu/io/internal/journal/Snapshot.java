package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it was before a commit or as it is after it, and never as it is in between.
 *
 * <p>Without a {@link CommitLog}, a listing is repeated until no commit has run beside it. With one, the commits that ran beside it are taken
 * out of it again, so that frequent ones cannot starve a reader.
 *
 * @param files the data files, in order of their paths
 * @param unfinished the roots of the datasets whose running or cut-off commits change some of them
 * @param commit the last commit that it includes of the folder's own log, or null if there is no such log
 * @param logsBelow the roots of the datasets further down that have a log
 */
public record Snapshot(
        List<StoredFile> files,
        Set<String> unfinished,
        @Nullable LogEntry commit,
        Set<String> logsBelow) {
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
        Lister lister = new Lister(storage, folder, format, enter, wanted, new TreeSet<>());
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

    /** Where a log stood before a listing. */
    private record LogState(ControlFolder dataset, LogEntry head, Set<String> undone) {}

    /** @param logsBelow the roots of the datasets further down whose logs the listings have met */
    private record Lister(
            Storage storage,
            String folder,
            FileFormat format,
            Predicate<String> enter,
            Predicate<String> wanted,
            Set<String> logsBelow) {
        /** Returns null if a commit may have changed the listing in a way that cannot be taken out. */
        @Nullable
        Snapshot attempt() {
            int knownBelow = logsBelow.size();
            Map<String, LogState> logs = new ConcurrentHashMap<>();
            List<ControlFolder> datasets = datasets();
            // Their order does not matter here: a commit that ends between these looks has ended before the listing.
            Set<StoredFile> before =
                    look(datasets, List.of(Lister::journals, Lister::marker, dataset -> noteLog(dataset, logs)));
            logsBelow.forEach(root -> noteLog(new ControlFolder(storage, root), logs));
            before.removeIf(file -> logs.containsKey(rootOf(file)));
            datasets.removeIf(dataset -> logs.containsKey(dataset.root()));
            List<StoredFile> listed = list();
            Map<String, StoredFile> files = selected(listed);
            Set<String> paths = Set.copyOf(files.keySet());
            Set<String> unfinished = new TreeSet<>();
            // Datasets further down have journals of their own.
            Collection<StoredFile> journals = Stream.concat(before.stream(), listed.stream())
                    .filter(file -> isJournal(file) && !logs.containsKey(rootOf(file)))
                    .collect(Collectors.toMap(StoredFile::path, file -> file, (first, second) -> first))
                    .values();
            boolean steady = logsBelow.size() == knownBelow
                    && journals.stream().allMatch(journal -> apply(journal, files, unfinished))
                    && logs.values().stream().allMatch(log -> rollBack(log, files, unfinished))
                    && before.equals(journalsThenMarkers(datasets))
                    && (before.stream().noneMatch(Lister::isRecentMarker)
                            || unlogged(paths, logs)
                                    .equals(unlogged(selected(list()).keySet(), logs)));
            LogState own = logs.get(folder);
            return steady
                    ? new Snapshot(
                            Sidecars.without(storage, format, List.copyOf(files.values())),
                            unfinished,
                            own == null ? null : own.head,
                            logsBelow)
                    : null;
        }

        /** A look that finds no files, so that it can share the round trip of the others. */
        private static List<StoredFile> noteLog(ControlFolder dataset, Map<String, LogState> logs) {
            LogPointers pointers = dataset.log().pointers();
            LogEntry head = pointers.head() == 0 ? null : dataset.log().head(pointers);
            if (head != null) {
                logs.put(dataset.root(), new LogState(dataset, head, pointers.undone()));
            }
            return List.of();
        }

        private static List<String> unlogged(Set<String> paths, Map<String, LogState> logs) {
            return paths.stream()
                    .filter(path -> logs.keySet().stream().noneMatch(root -> path.startsWith(root + "/")))
                    .sorted()
                    .toList();
        }

        /**
         * Leaves the files as they were after the commit that was the last before the listing. Each later one is found, because it
         * has its journal until the pointers tell of it. Returns false if one has deleted files or was undone.
         */
        private boolean rollBack(LogState before, Map<String, StoredFile> files, Set<String> unfinished) {
            ControlFolder dataset = before.dataset;
            List<Journal> running = journals(dataset).stream()
                    .flatMap(file -> Stream.ofNullable(Journal.read(dataset, file)))
                    .toList();
            LogPointers now = dataset.log().pointers();
            long last = before.head.number();
            List<LogEntry> later = dataset.log().read(last + 1, Math.max(last, now.head()) + 1);
            if (!now.undone().equals(before.undone)
                    || !now.log().equals(before.head.log())
                    || last + later.size() < now.head()) {
                return false;
            }
            for (int i = later.size() - 1; i >= 0; i--) {
                LogEntry entry = later.get(i);
                if (entry.isOverwrite() && entry.replaced().stream().anyMatch(file -> isSelected(file.path()))) {
                    return false;
                }
                entry.rollBack(files, this::isSelected);
            }
            for (Journal journal : running) {
                unfinished.add(dataset.root());
                if (journal.commit() != last) {
                    journal.adds().forEach(add -> files.remove(dataset.root() + "/" + add.path()));
                }
            }
            // It may not have removed them yet. Another tool can have used the same name again.
            for (StoredFile gone : before.head.replaced()) {
                files.computeIfPresent(
                        gone.path(), (path, file) -> file.version().equals(gone.version()) ? null : file);
            }
            return true;
        }

        /** The dataset of a journal or a marker. */
        private static String rootOf(StoredFile file) {
            String parent = Locations.parent(file.path());
            return isJournal(file) ? Locations.parent(parent) : parent;
        }

        private List<StoredFile> list() {
            List<StoredFile> listed = storage.list(folder, path -> {
                TableLogs.requireNone(folder, path, wanted, format);
                noteLogBelow(path + "/");
                String name = Locations.name(path);
                return name.equals(ControlFolder.NAME)
                        || (!Locations.isHiddenFolder(name)
                                && !Locations.name(Locations.parent(path)).equals(ControlFolder.NAME)
                                && enter.test(path));
            });
            listed.forEach(file -> TableLogs.requireNone(folder, file.path(), wanted, format));
            listed.forEach(file -> noteLogBelow(file.path()));
            return listed;
        }

        private void noteLogBelow(String path) {
            int at = path.indexOf("/" + ReplacedFiles.LOG_FOLDER + "/", folder.length() + 1);
            if (at >= 0) {
                logsBelow.add(path.substring(0, at));
            }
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
        private Set<StoredFile> journalsThenMarkers(List<ControlFolder> datasets) {
            Set<StoredFile> state = look(datasets, List.of(Lister::journals));
            state.addAll(look(datasets, List.of(Lister::marker)));
            return state;
        }

        /** What the looks find in the datasets. On S3 they share one round trip. */
        private Set<StoredFile> look(
                List<ControlFolder> datasets, List<Function<ControlFolder, List<StoredFile>>> looks) {
            List<Supplier<List<StoredFile>>> requests = new ArrayList<>();
            for (ControlFolder dataset : datasets) {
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
            String root = rootOf(file);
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
                    && (!journal.isLogged() || new CommitLog(storage, root).read(journal.commit()) != null)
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
