package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * What the sources of a write's own pipeline have seen of the dataset that it replaces. The write puts it into the Reactor
 * context, and the sources report their listings to it. Thread-safe.
 */
public final class ReadSet {
    private final Function<String, Storage> storages;
    private final String root;
    private final List<Listing> listings = new CopyOnWriteArrayList<>();

    /** Paths are spelled as the write spells them. */
    private record Listing(Predicate<String> covers, Map<String, String> versions) {}

    /** Takes a source's listings. It blocks. */
    public interface ListingListener {
        ListingListener NONE = (storage, folder, covers, files) -> {};

        /** {@code covers} says whether a file below the folder would have been listed, had it existed. */
        void listed(Storage storage, String folder, Predicate<String> covers, List<StoredFile> files);
    }

    /** A pipeline can have a write inside it. */
    private record Enclosing(Map<String, ReadSet> byRoot) {
        static Map<String, ReadSet> in(ContextView context) {
            return context.<Enclosing>getOrEmpty(Enclosing.class)
                    .map(Enclosing::byRoot)
                    .orElse(Map.of());
        }
    }

    public ReadSet(Function<String, Storage> storages, String root) {
        this.storages = storages;
        this.root = root;
    }

    public Context putInto(Context context) {
        Map<String, ReadSet> all = new HashMap<>(Enclosing.in(context));
        all.put(root, this);
        return context.put(Enclosing.class, new Enclosing(all));
    }

    /** Tells the writes that a subscription belongs to. */
    public static ListingListener listenerIn(ContextView context) {
        Collection<ReadSet> all = Enclosing.in(context).values();
        return (storage, folder, covers, files) -> all.forEach(reads -> reads.add(storage, folder, covers, files));
    }

    /** A link can give the source another path to the same files. */
    private void add(Storage storage, String folder, Predicate<String> covers, List<StoredFile> files) {
        String ours = storages.apply(root).identify(root);
        String theirs = storage.identify(folder);
        if (!(ours + "/").startsWith(theirs + "/") && !theirs.startsWith(ours + "/")) {
            return;
        }
        Map<String, String> versions = new HashMap<>();
        for (StoredFile file : files) {
            moved(theirs + file.path().substring(folder.length()), ours, root)
                    .ifPresent(path -> versions.put(path, file.version()));
        }
        listings.add(new Listing(
                path -> moved(ours + path.substring(root.length()), theirs, folder)
                        .filter(covers)
                        .isPresent(),
                versions));
    }

    private static Optional<String> moved(String path, String from, String to) {
        return path.startsWith(from + "/") ? Optional.of(to + path.substring(from.length())) : Optional.empty();
    }

    /**
     * Chooses the files that the write may delete. If its rows came from the dataset, those that were added after it looked stay.
     *
     * @param now the dataset's files, while no other writer can commit
     * @param inScope whether the write's mode replaces a file
     * @param atStart the paths of the dataset's files when the write began
     * @throws DatasetException if its rows came from files that another write has replaced
     */
    public List<StoredFile> replaceable(List<StoredFile> now, Predicate<String> inScope, Set<String> atStart) {
        Map<String, String> current = now.stream().collect(Collectors.toMap(StoredFile::path, StoredFile::version));
        for (Listing listing : listings) {
            listing.versions.forEach((path, version) -> {
                if (!version.equals(current.get(path)) && inScope.test(path)) {
                    throw conflict(path + " was replaced after this write's pipeline had read it.");
                }
            });
        }
        boolean isRewrite = listings.stream().anyMatch(listing -> !listing.versions.isEmpty());
        // A file that no source saw goes only if it was there at the start, so a compaction would save its rows from
        // this write.
        for (String path : isRewrite ? atStart : Set.<String>of()) {
            if (!current.containsKey(path)
                    && inScope.test(path)
                    && wasListed(path).isEmpty()) {
                throw conflict(path + " was replaced after this write began.");
            }
        }
        return now.stream()
                .filter(file -> inScope.test(file.path()))
                .filter(file -> wasListed(file.path()).orElse(!isRewrite || atStart.contains(file.path())))
                .toList();
    }

    /** Empty if no source looked where the file is. */
    private Optional<Boolean> wasListed(String path) {
        Set<Boolean> answers = listings.stream()
                .filter(listing -> listing.covers.test(path))
                .map(listing -> listing.versions.containsKey(path))
                .collect(Collectors.toSet());
        if (answers.size() > 1) {
            throw conflict(path + " was added between two reads of this write's pipeline.");
        }
        return answers.stream().findAny();
    }

    public DatasetException conflict(String reason) {
        return new DatasetException("The write to " + root
                + " conflicts with another one, and has changed nothing. Run it again. " + reason);
    }
}
