package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.CommitInfo.StreamUpdate;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The part of a write that happens once, however many processes stage its files. Its methods block. */
public final class DatasetWrite implements Resource {
    private final WriteSpec spec;
    private final Transaction transaction;
    private final Staging staging;
    private final ReadSet reads;
    private final ExistingData existing;
    private final @Nullable ExistingFile first;
    private final boolean repeated;

    /** That of the first {@link #append}. */
    private @Nullable WritePlan appended;

    private boolean hasAppendedFiles;

    /** Settles what dead writers left, and fails if the mode forbids this write. */
    public DatasetWrite(WriteSpec spec, ReadSet reads, BooleanSupplier cancelled) {
        this.spec = spec;
        this.reads = reads;
        try (Owned owned = new Owned()) {
            DatasetLocation dataset = spec.location();
            transaction = owned.add(spec.commitProtocol().begin(dataset, spec.threads(), cancelled));
            staging = spec.commitProtocol().staging(dataset, transaction.writer());
            existing = new ExistingData(spec, dataset.storage(), transaction.recover());
            // After the listing, so that the mode never refuses the files of an attempt that has just committed.
            repeated = spec.writeId() != null && spec.commitProtocol().isCommitted(dataset, spec.writeId());
            if (!repeated) {
                existing.requireAllowed();
            }
            first = !repeated && existing.isKept() ? readFirst(dataset.storage(), existing.files()) : null;
            owned.handOver(this);
        }
    }

    /** Another writer may replace the file between the listing and the read. */
    private @Nullable ExistingFile readFirst(Storage storage, List<StoredFile> listed) {
        for (List<StoredFile> files = listed; !files.isEmpty(); ) {
            StoredFile file = spec.format().representative(files);
            try {
                return spec.format().readExisting(storage, file);
            } catch (DatasetException e) {
                files = transaction.currentFiles();
                if (files.contains(file)) {
                    throw e;
                }
            }
        }
        return null;
    }

    /** Whether its write id had been committed when it began, so that staging would be in vain. */
    public boolean isRepeated() {
        return repeated;
    }

    public WriteHandle handle() {
        return new WriteHandle(spec, transaction.writer(), first);
    }

    /** Whether committing no files would leave a dataset that has no schema. */
    public boolean needsFileForSchema() {
        return first == null;
    }

    /** Publishes exactly these files. */
    public Committed commit(List<StagedFiles> tasks) {
        return commit(tasks, null);
    }

    Committed commit(List<StagedFiles> tasks, @Nullable StreamUpdate stream) {
        List<StagedFiles> known =
                tasks.stream().filter(task -> task.schema() != null).toList();
        WritePlan plan = known.isEmpty() ? null : planOf(known.get(0));
        known.forEach(task -> requireNonNull(plan).requireSameSchema(requireNonNull(task.schema())));
        List<StagedFiles.File> files = filesOf(tasks);
        Set<List<@Nullable String>> written = files.stream()
                .filter(file -> file.rows() > 0)
                .map(StagedFiles.File::keyValues)
                .collect(Collectors.toSet());
        Set<String> atStart = existing.files().stream().map(StoredFile::path).collect(Collectors.toSet());
        boolean done = transaction.commit(
                pending(files),
                now -> new ExistingData(spec, existing.storage(), now).replacedBy(plan, written, reads, atStart),
                new CommitInfo(spec.writeId(), stream));
        return done ? Committed.of(files, stream) : Committed.REPEATED;
    }

    /** One of many commits, of tables that had a schema. Only the first with files lists the dataset, to check them against it. */
    Committed append(StagedFiles staged, @Nullable StreamUpdate stream) {
        if (appended == null) {
            appended = planOf(staged);
        }
        appended.requireSameSchema(requireNonNull(staged.schema()));
        List<StagedFiles.File> files = filesOf(List.of(staged));
        if (!files.isEmpty() && !hasAppendedFiles) {
            hasAppendedFiles = true;
            return commit(List.of(staged), stream);
        }
        transaction.append(pending(files), new CommitInfo(null, stream));
        return Committed.of(files, stream);
    }

    private static List<StagedFiles.File> filesOf(List<StagedFiles> tasks) {
        return tasks.stream()
                .flatMap(task -> task.files().stream())
                .sorted(Comparator.comparing(StagedFiles.File::path))
                .toList();
    }

    private static List<Storage.Pending> pending(List<StagedFiles.File> files) {
        return files.stream().map(StagedFiles.File::pending).toList();
    }

    /** The file that the stored schema came from is not read again, since another writer may have replaced it. */
    private WritePlan planOf(StagedFiles task) {
        return new WritePlan(requireNonNull(task.schema()), spec.keys(), data -> requireNonNull(task.stored()));
    }

    @Override
    public void close() {
        transaction.close();
    }

    /** Closes a write that other processes staged for. One that still found it open has left its files to us. */
    public void closeShared() {
        close();
        staging.discardIfEnded();
    }
}
