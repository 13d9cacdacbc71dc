package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.journal.Snapshot;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns files, folders and globs into data files. Its methods block. */
public final class DatasetLister {
    private final Function<String, Storage> storages;
    private final FileFormat format;
    private final ReadSet.ListingListener listener;

    public DatasetLister(Function<String, Storage> storages, FileFormat format, ReadSet.ListingListener listener) {
        this.storages = storages;
        this.format = format;
        this.listener = listener;
    }

    /**
     * Each file once, in the order of the locations and then of the paths.
     *
     * @param ignoreKeyCase whether partition keys that differ only in letter case are one column
     */
    public List<InputFile> list(List<String> locations, boolean ignoreKeyCase) {
        return list(locations, ignoreKeyCase, false);
    }

    /** The same for a source that may declare its schema, and then needs no file. */
    public List<InputFile> list(List<String> locations, boolean ignoreKeyCase, boolean mayBeEmpty) {
        Map<String, InputFile> files = new LinkedHashMap<>();
        for (String location : locations) {
            List<InputFile> found = find(storages.apply(location), location, locations.size() == 1);
            if (found.isEmpty() && !mayBeEmpty) {
                throw new DatasetException("There are no data files at " + location + ".");
            }
            found.forEach(file -> files.putIfAbsent(file.path(), file));
        }
        return ignoreKeyCase ? withOneSpellingOfKeys(files.values()) : List.copyOf(files.values());
    }

    private static List<InputFile> withOneSpellingOfKeys(Collection<InputFile> files) {
        CaseInsensitiveNames canonical = new CaseInsensitiveNames(
                files.stream().map(file -> file.keys().keySet()).distinct().toList(), List.of());
        return files.stream()
                .map(file -> {
                    Map<String, @Nullable String> keys = new LinkedHashMap<>();
                    file.keys().forEach((name, value) -> keys.put(canonical.of(name), value));
                    return new InputFile(file.storage(), file.stored(), keys);
                })
                .toList();
    }

    /** A name that exists is taken literally, whatever characters it has. */
    private List<InputFile> find(Storage storage, String location, boolean alone) {
        // A permission for all that is in a folder does not cover the folder's own name.
        Lookup<Optional<StoredFile>> asFile = new Lookup<>(() -> storage.unlessDenied(() -> storage.find(location)));
        Lookup<Snapshot> asFolder = new Lookup<>(() -> Snapshot.of(storage, location, format));
        if (alone && Locations.isS3(location) && !location.endsWith("." + format.extension())) {
            // It is most likely a folder, and making sure first would cost a round trip.
            Parallel.forEach(List.of(asFile, asFolder), 2, Lookup::run);
        }
        Optional<StoredFile> single = asFile.get();
        if (single.isPresent()) {
            return found(storage, Locations.parent(location), location::equals, List.of(single.get()));
        }
        List<StoredFile> literal = asFolder.get().files();
        Glob glob = literal.isEmpty() ? Glob.parse(location) : null;
        if (glob != null) {
            List<StoredFile> matching = Snapshot.of(storage, glob.base(), format, glob::mayMatchBelow, glob::matches)
                    .files();
            return found(storage, glob.base(), glob::matches, matching);
        }
        TableLogs.requireNoneAbove(storage, location, format);
        return found(storage, location, path -> true, literal);
    }

    private List<InputFile> found(Storage storage, String folder, Predicate<String> covers, List<StoredFile> files) {
        listener.listed(storage, folder, covers, files);
        return InputFile.below(storage, folder, files);
    }
}
