package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Works out a commit's {@link Change}, while its writer holds the lock. */
record ChangePlanner(ControlFolder folder, String writer, FileFormat format, int threads) {
    /** It lists the dataset. */
    Change replacing(List<Storage.Pending> files, Transaction.Policy policy) {
        List<StoredFile> all = folder.storage().list(folder.root(), path -> {
            TableLogs.requireNone(folder.root(), path, table -> true, format);
            return !Locations.isHiddenFolder(Locations.name(path));
        });
        all.forEach(file -> TableLogs.requireNone(folder.root(), file.path(), table -> true, format));
        List<StoredFile> data = Sidecars.without(
                folder.storage(),
                format,
                all.stream()
                        .filter(file -> Locations.isVisible(folder.relative(file.path())))
                        .sorted(Comparator.comparing(StoredFile::path))
                        .toList());
        List<StoredFile> replaced = policy.replace(data);
        requireDistinctFolders(() ->
                Stream.concat(all.stream().map(StoredFile::path), files.stream().map(Storage.Pending::path)));
        for (StoredFile file : replaced) {
            if (file.behindLink()) {
                throw new DatasetException(file.path() + " is behind a symbolic link, so it will not be overwritten.");
            }
        }
        Stream<String> outdated = all.stream().map(StoredFile::path).filter(outdatedBy(replaced)::contains);
        if (data.isEmpty() || replaced.size() < data.size()) {
            return new Change(Change.Kind.PLAIN, replaced, outdated.toList());
        }
        // Other tools would still see the old columns in the copies that a compaction has kept.
        Stream<String> copies = folder.storage().list(ReplacedFiles.folder(folder.root()), path -> true).stream()
                .map(StoredFile::path);
        return new Change(
                Change.Kind.OVERWRITE, replaced, Stream.concat(outdated, copies).toList());
    }

    Change appending(List<Storage.Pending> files, boolean findOutdated) {
        requireDistinctFolders(() -> files.stream().flatMap(file -> Stream.of(asOnDisk(file.path()), file.path())));
        return new Change(
                Change.Kind.APPEND,
                List.of(),
                findOutdated && !files.isEmpty() ? existing(outdatedBy(List.of())) : List.of());
    }

    /** Empty if one of the files is no longer there. */
    Optional<Change> rewriting(List<StoredFile> replaced) {
        return Parallel.map(replaced, threads, folder.storage()::isUnchanged).contains(false)
                ? Optional.empty()
                : Optional.of(new Change(Change.Kind.REWRITE, replaced, existing(outdatedBy(replaced))));
    }

    private List<String> existing(Set<String> paths) {
        return Parallel.map(
                        List.copyOf(paths),
                        threads,
                        path -> Stream.ofNullable(folder.storage().find(path)))
                .stream()
                .flatMap(found -> found.map(StoredFile::path))
                .toList();
    }

    /** Hadoop's checksums go with their files, and its summaries are wrong after any change. */
    private Set<String> outdatedBy(List<StoredFile> replaced) {
        Set<String> paths = new HashSet<>(List.of(folder.root() + "/_metadata", folder.root() + "/._SUCCESS.crc"));
        for (StoredFile file : replaced) {
            paths.add(Locations.parent(file.path()) + "/." + file.name() + ".crc");
            paths.add(folder.root() + "/_common_metadata");
        }
        return paths;
    }

    /** The path with its folders spelled as those that exist are. */
    private String asOnDisk(String path) {
        String root = folder.storage().identify(folder.root());
        String real = folder.storage().identify(path);
        return real.startsWith(root + "/") ? folder.root() + real.substring(root.length()) : path;
    }

    /** A file system that ignores case, as on most laptops, would merge two keys' folders and overwrite a file. */
    private void requireDistinctFolders(Supplier<Stream<String>> paths) {
        if (folder.storage().find(folder.file(writer, ControlFolder.LEASE.toUpperCase(Locale.ROOT))) == null) {
            return;
        }
        Map<String, String> byFoldedName = new HashMap<>();
        paths.get().forEach(path -> {
            for (String name = Locations.parent(path);
                    name.length() > folder.root().length();
                    name = Locations.parent(name)) {
                String other = byFoldedName.putIfAbsent(
                        Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT), name);
                if (other != null && !other.equals(name)) {
                    throw new DatasetException("The partitions " + folder.relative(other) + " and "
                            + folder.relative(name) + " would be one folder, because the file system of "
                            + folder.root() + " ignores case.");
                }
            }
        });
    }
}
