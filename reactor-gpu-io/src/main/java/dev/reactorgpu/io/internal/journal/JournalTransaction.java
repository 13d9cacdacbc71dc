package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Locations;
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
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's files, from staging to commit.
 *
 * <p>Commits to a dataset exclude each other. A writer puts down a lock file and then lists the others: if a live writer
 * has one too, it withdraws its own and tries again. That needs no file locks or conditional writes, and nobody ever has
 * to break a lock.
 */
final class JournalTransaction implements Transaction {
    private static final Logger LOG = LoggerFactory.getLogger(JournalTransaction.class);
    private static final java.time.Duration LOCK_PATIENCE = java.time.Duration.ofMinutes(15);

    private final ControlFolder folder;
    private final FileFormat format;
    private final int threads;
    private final BooleanSupplier cancelled;
    private final String writer = DataFileNames.newWriter();
    private final Lease lease;

    JournalTransaction(DatasetLocation dataset, int threads, BooleanSupplier cancelled) {
        Storage storage = dataset.storage();
        String root = dataset.root();
        if (!Locations.isS3(root) && storage.find(root) != null) {
            throw new DatasetException("Cannot write a dataset to " + root + ", which is a file.");
        }
        this.folder = new ControlFolder(storage, root);
        this.format = dataset.format();
        this.threads = threads;
        this.cancelled = cancelled;
        lease = new Lease(folder, writer);
    }

    @Override
    public String writer() {
        return writer;
    }

    @Override
    public List<StoredFile> recover() {
        settleDeadWriters();
        Snapshot snapshot = snapshot();
        // A cut-off commit to a folder above or below has files here too. Settling it leaves what the snapshot shows.
        for (String other : snapshot.unfinished()) {
            DatasetLocation dataset = new DatasetLocation(folder.storage(), other, format);
            try (JournalTransaction there = new JournalTransaction(dataset, threads, cancelled)) {
                there.settleDeadWriters();
            }
        }
        return snapshot.files();
    }

    /** Ends their commits and removes what they staged. */
    private void settleDeadWriters() {
        if (!lease.deadAmong(folder.list()).isEmpty()) {
            lock().close();
        }
    }

    @Override
    public List<StoredFile> currentFiles() {
        return snapshot().files();
    }

    private Snapshot snapshot() {
        return Snapshot.of(folder.storage(), folder.root(), format);
    }

    @Override
    public boolean commit(List<Storage.Pending> files, Policy policy, CommitInfo info) {
        return commit(info, () -> plan(files, policy));
    }

    @Override
    public boolean append(List<Storage.Pending> files, CommitInfo info) {
        return commit(
                info,
                () -> new Journal(
                        folder.storage().find(folder.marker()) != null,
                        files.stream()
                                .map(file -> new Storage.Pending(relative(file.path()), file.token()))
                                .toList(),
                        List.of()));
    }

    /** Once the journal is written, a cancel no longer stops it. */
    private boolean commit(CommitInfo info, Supplier<Journal> plan) {
        Resource lock = lock();
        try (lock) {
            CommitLog log = new CommitLog(folder.storage(), folder.root());
            if (!log.admits(info)) {
                return false;
            }
            Journal journal = plan.get();
            byte[] bytes = journal.serialize();
            if (bytes.length > Journal.MAX_BYTES) {
                throw new DatasetException(
                        "A commit to " + folder.root() + " cannot list so many files: its journal's limit is "
                                + Sizes.format(Journal.MAX_BYTES) + ".");
            }
            lease.renew();
            requireNotCancelled();
            try {
                folder.put(writer, ControlFolder.JOURNAL, bytes);
            } catch (DatasetException e) {
                // The write may have happened although it was not confirmed.
                folder.storage().delete(folder.file(writer, ControlFolder.JOURNAL));
                throw e;
            }
            JournalApplier applier = new JournalApplier(folder, writer, journal, threads);
            applier.publishOrUndo();
            log.add(info);
            try {
                applier.complete();
            } catch (DatasetException e) {
                // A caller that saw a plain failure would add its rows again.
                if (!journal.replaced().isEmpty()) {
                    throw new DatasetException(
                            "The commit to " + folder.root()
                                    + " was cut off after it took effect, so do not repeat it. Other tools may see the old files too, until the next write deletes them. "
                                    + e.getMessage(),
                            e);
                }
                LOG.warn(
                        "The commit to {} took effect, and the next write will tidy up after it. {}",
                        folder.root(),
                        e.getMessage());
            }
            return true;
        }
    }

    private Journal plan(List<Storage.Pending> files, Policy policy) {
        List<StoredFile> all = folder.storage().list(folder.root(), path -> {
            TableLogs.requireNone(folder.root(), path, table -> true, format);
            return !Locations.isHiddenFolder(Locations.name(path));
        });
        all.forEach(file -> TableLogs.requireNone(folder.root(), file.path(), table -> true, format));
        List<StoredFile> replaced = policy.replace(Sidecars.without(
                folder.storage(),
                format,
                all.stream()
                        .filter(file -> Locations.isVisible(relative(file.path())))
                        .sorted(Comparator.comparing(StoredFile::path))
                        .toList()));
        requireDistinctFolders(
                Stream.concat(all.stream().map(StoredFile::path), files.stream().map(Storage.Pending::path)));
        // Hadoop's checksums go with their files, and its summaries are wrong after any change.
        Set<String> deletes = new HashSet<>(List.of(folder.root() + "/_metadata"));
        for (StoredFile file : replaced) {
            if (file.behindLink()) {
                throw new DatasetException(file.path() + " is behind a symbolic link, so it will not be overwritten.");
            }
            deletes.add(file.path());
            deletes.add(Locations.parent(file.path()) + "/." + file.name() + ".crc");
            deletes.add(folder.root() + "/_common_metadata");
        }
        deletes.add(folder.root() + "/._SUCCESS.crc");
        return new Journal(
                all.stream().anyMatch(file -> file.path().equals(folder.marker())),
                files.stream()
                        .map(file -> new Storage.Pending(relative(file.path()), file.token()))
                        .toList(),
                all.stream()
                        .map(StoredFile::path)
                        .filter(deletes::contains)
                        .map(this::relative)
                        .toList());
    }

    /** A file system that ignores case, as on most laptops, would merge two keys' folders and overwrite a file. */
    private void requireDistinctFolders(Stream<String> paths) {
        if (folder.storage().find(folder.file(writer, ControlFolder.LEASE.toUpperCase(Locale.ROOT))) == null) {
            return;
        }
        Map<String, String> byFoldedName = new HashMap<>();
        paths.forEach(path -> {
            for (String name = Locations.parent(path);
                    name.length() > folder.root().length();
                    name = Locations.parent(name)) {
                String other = byFoldedName.putIfAbsent(
                        Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT), name);
                if (other != null && !other.equals(name)) {
                    throw new DatasetException("The partitions " + relative(other) + " and " + relative(name)
                            + " would be one folder, because the file system of " + folder.root() + " ignores case.");
                }
            }
        });
    }

    private String relative(String path) {
        return Locations.below(folder.root(), path);
    }

    /** Waits for this writer's turn, and then settles what dead writers left. */
    private Resource lock() {
        Resource unlock = this::unlock;
        long start = System.nanoTime();
        for (int attempt = 1; ; attempt++) {
            try (Owned held = new Owned()) {
                held.add(unlock);
                folder.put(writer, ControlFolder.LOCK, new byte[] {'\n'});
                List<StoredFile> files = folder.list();
                Set<String> dead = lease.deadAmong(files);
                Optional<StoredFile> rival = files.stream()
                        .filter(file -> file.name().endsWith(ControlFolder.LOCK)
                                || file.name().endsWith(ControlFolder.JOURNAL))
                        .filter(file -> !ControlFolder.writerOf(file).equals(writer)
                                && !dead.contains(ControlFolder.writerOf(file)))
                        .findAny();
                if (rival.isEmpty()) {
                    dead.forEach(this::settle);
                    return held.handOver(unlock);
                } else if (System.nanoTime() - start > LOCK_PATIENCE.toNanos()) {
                    throw new DatasetException("Another writer has been committing to " + folder.root() + " for over "
                            + LOCK_PATIENCE.toMinutes() + " minutes: "
                            + rival.get().path());
                }
            }
            requireNotCancelled();
            Backoff.sleep(attempt);
        }
    }

    /** A failure here must not make a finished commit look failed. The lock ends with the lease in any case. */
    private void unlock() {
        try {
            folder.storage().delete(folder.file(writer, ControlFolder.LOCK));
        } catch (DatasetException e) {
            LOG.debug("A lock could not be removed.", e);
        }
    }

    private void settle(String dead) {
        StoredFile file = folder.storage().find(folder.file(dead, ControlFolder.JOURNAL));
        Journal journal = file == null ? null : Journal.read(folder, file);
        if (journal != null) {
            boolean finished = new JournalApplier(folder, dead, journal, threads).recover();
            LOG.warn(
                    "An earlier commit to {} was cut off. It has now been {}.",
                    folder.root(),
                    finished ? "finished" : "undone");
        }
        folder.forget(dead);
    }

    private void requireNotCancelled() {
        if (cancelled.getAsBoolean()) {
            throw new CancellationException("The write to " + folder.root() + " was cancelled.");
        }
    }

    /** Removes what is staged, unless a commit that was cut off still needs it. What it cannot remove, the next writer does. */
    @Override
    public void close() {
        lease.close();
        Storage storage = folder.storage();
        try {
            if (storage.find(folder.file(writer, ControlFolder.JOURNAL)) == null) {
                folder.forget(writer);
                storage.removeIfEmpty(folder.path());
            }
        } catch (DatasetException e) {
            LOG.warn("Staged files remain until the next write to {}: {}", folder.root(), e.getMessage());
        }
    }
}
