package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's files, from staging to commit. The first commit that needs a {@link CommitLog} begins one, and all later commits to the
 * dataset are entered there.
 */
final class JournalTransaction implements Transaction {
    private static final Logger LOG = LoggerFactory.getLogger(JournalTransaction.class);

    private final ControlFolder folder;
    private final FileFormat format;
    private final int threads;
    private final BooleanSupplier cancelled;
    private final String writer = DataFileNames.newWriter();
    private final Lease lease;
    private final CommitLock commitLock;
    private final ChangePlanner planner;

    /** The entry of this writer's previous commit. */
    private @Nullable LogEntry previous;

    /** One of its files, if that commit had no log. */
    private @Nullable String unlogged;

    /** Ends that commit, if it took effect but could not be tidied up after. */
    private @Nullable Runnable unfinished;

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
        commitLock = new CommitLock(folder, writer, lease, threads, cancelled);
        planner = new ChangePlanner(folder, writer, format, threads);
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
            commitLock.acquire().close();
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
        return commit(files, info, head -> Optional.of(planner.replacing(files, policy)));
    }

    @Override
    public boolean append(List<Storage.Pending> files, CommitInfo info) {
        return commit(files, info, head -> {
            if (wasOverwritten(head)) {
                throw new DatasetException(
                        folder.root()
                                + " was overwritten since this writer's last commit, and may have other columns now. Start the writer again.");
            }
            // Hadoop's files need only be looked for once.
            return Optional.of(planner.appending(
                    files, previous == null || previous.added().isEmpty()));
        });
    }

    /** Since this writer's previous commit. */
    private boolean wasOverwritten(@Nullable LogEntry head) {
        if (previous != null) {
            return head != null && head.lastOverwrite() > previous.number();
        }
        return unlogged != null && (head == null ? folder.storage().find(unlogged) == null : head.lastOverwrite() > 0);
    }

    @Override
    public boolean rewrite(List<Storage.Pending> files, List<StoredFile> replaced) {
        return commit(files, CommitInfo.NONE, head -> planner.rewriting(replaced));
    }

    /**
     * Once the journal is written, a cancel no longer stops it.
     *
     * @param plan takes the log's last entry, and gives nothing if the commit is no longer wanted
     */
    private boolean commit(
            List<Storage.Pending> files, CommitInfo info, Function<@Nullable LogEntry, Optional<Change>> plan) {
        if (unfinished != null) {
            unfinished.run();
            unfinished = null;
        }
        Resource lock = commitLock.acquire();
        try (lock) {
            LogEntry head = folder.log().head();
            if (info.writeId() != null && folder.log().isCommitted(info.writeId(), head)) {
                return false;
            }
            Map<String, Progress> streams = streamsAfter(head, info.stream());
            Change change = plan.apply(head).orElse(null);
            if (change == null) {
                return false;
            }
            boolean logged = head != null
                    || !info.equals(CommitInfo.NONE)
                    || change.kind() == Change.Kind.APPEND
                    || change.kind() == Change.Kind.REWRITE;
            apply(files, change, logged ? entryAfter(head, streams, info.writeId(), change) : null);
            return true;
        }
    }

    private Map<String, Progress> streamsAfter(@Nullable LogEntry head, CommitInfo.@Nullable StreamUpdate update) {
        Map<String, Progress> streams = new TreeMap<>(head == null ? Map.of() : head.streams());
        if (update != null) {
            Progress stored = streams.getOrDefault(update.id(), Progress.START);
            if (!stored.equals(update.expected())) {
                throw new DatasetException(
                        "Nothing was committed to " + folder.root() + ": its position for the stream \""
                                + update.id() + "\" is " + stored.offsets().last() + ", but this writer went on from "
                                + update.expected().offsets().last()
                                + ". Either a second copy of the program is writing, or this one did not resume from the sink's position().");
            }
            streams.put(update.id(), update.progress());
        }
        return streams;
    }

    private LogEntry entryAfter(
            @Nullable LogEntry head, Map<String, Progress> streams, @Nullable String writeId, Change change) {
        long number = head == null ? 1 : head.number() + 1;
        long lastOverwrite = head == null ? 0 : head.lastOverwrite();
        return new LogEntry(
                head == null ? writer : head.log(),
                number,
                System.currentTimeMillis(),
                change.kind() == Change.Kind.OVERWRITE ? number : lastOverwrite,
                streams,
                writeId,
                change.kind() == Change.Kind.REWRITE,
                List.of(),
                change.replaced());
    }

    private void apply(List<Storage.Pending> files, Change change, @Nullable LogEntry planned) {
        Journal journal = new Journal(
                planned == null ? 0 : planned.number(),
                folder.storage().find(folder.marker()) != null,
                files.stream()
                        .map(file -> new Storage.Pending(folder.relative(file.path()), file.token()))
                        .toList(),
                Stream.concat(change.replaced().stream().map(StoredFile::path), change.outdated().stream())
                        .map(folder::relative)
                        .toList());
        JournalApplier applier = new JournalApplier(folder, writer, journal, threads);
        if (planned == null) {
            write(journal);
            applier.publishOrUndo();
            unlogged = files.isEmpty() ? null : files.get(0).path();
            complete(applier, null);
        } else {
            // Staged before the lease is checked, so that whoever takes this writer for dead after that discards it.
            Storage.Pending seal =
                    folder.storage().stageEmpty(folder.log().seal(planned.number(), writer), folder.staging(writer));
            write(journal);
            previous = applier.publishOrUndo(planned, seal);
            complete(applier, previous);
        }
    }

    private void write(Journal journal) {
        byte[] bytes = journal.serialize();
        // A log entry says more of each file than a journal does.
        long limit = journal.isLogged() ? Journal.MAX_BYTES / 4 : Journal.MAX_BYTES;
        if (bytes.length > limit) {
            throw new DatasetException("A commit to " + folder.root()
                    + " cannot list so many files: its journal's limit is " + Sizes.format(limit) + ".");
        }
        lease.renew();
        commitLock.requireNotCancelled();
        try {
            folder.put(writer, ControlFolder.JOURNAL, bytes);
        } catch (DatasetException e) {
            // The write may have happened although it was not confirmed.
            folder.storage().delete(folder.file(writer, ControlFolder.JOURNAL));
            throw e;
        }
    }

    private void complete(JournalApplier applier, @Nullable LogEntry entry) {
        try {
            applier.complete(entry);
        } catch (DatasetException e) {
            // A caller that saw a plain failure would add its rows again.
            if (!applier.journal().replaced().isEmpty()) {
                throw new DatasetException(
                        "The commit to " + folder.root()
                                + " was cut off after it took effect, so do not repeat it. Other tools may see the old files too, until the next write deletes them. "
                                + e.getMessage(),
                        e);
            }
            unfinished = () -> applier.complete(entry);
            LOG.warn(
                    "The commit to {} took effect, and the next write will tidy up after it. {}",
                    folder.root(),
                    e.getMessage());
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
