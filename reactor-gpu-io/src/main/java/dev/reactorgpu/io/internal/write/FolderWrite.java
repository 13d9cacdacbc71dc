package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.CommitInfo.StreamUpdate;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A write to a folder, which applies its mode to the files that it lists there. */
final class FolderWrite implements DatasetWrite {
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
    FolderWrite(WriteSpec spec, CommitProtocol protocol, ReadSet reads, BooleanSupplier cancelled) {
        this.spec = spec;
        this.reads = reads;
        try (Owned owned = new Owned()) {
            DatasetLocation dataset = spec.location();
            transaction = owned.add(protocol.begin(dataset, spec.threads(), cancelled));
            staging = protocol.staging(dataset, transaction.writer());
            existing = new ExistingData(spec, dataset.storage(), transaction.recover());
            // After the listing, so that the mode never refuses the files of an attempt that has just committed.
            repeated = spec.writeId() != null && protocol.isCommitted(dataset, spec.writeId());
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

    @Override
    public boolean isRepeated() {
        return repeated;
    }

    @Override
    public WriteHandle handle() {
        return new WriteHandle(spec, transaction.writer(), first);
    }

    @Override
    public boolean needsFileForSchema() {
        return first == null;
    }

    @Override
    public Committed commit(List<StagedFiles> tasks, @Nullable StreamUpdate stream) {
        List<StagedFiles> known =
                tasks.stream().filter(task -> task.schema() != null).toList();
        WritePlan plan = known.isEmpty() ? null : planOf(known.get(0));
        known.forEach(task -> requireNonNull(plan).requireSameSchema(requireNonNull(task.schema())));
        List<StagedFiles.File> files = StagedFiles.filesOf(tasks);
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

    /** Only the first with files lists the dataset, to check them against it. */
    @Override
    public Committed append(StagedFiles staged, @Nullable StreamUpdate stream) {
        if (appended == null) {
            appended = planOf(staged);
        }
        appended.requireSameSchema(requireNonNull(staged.schema()));
        List<StagedFiles.File> files = StagedFiles.filesOf(List.of(staged));
        if (!files.isEmpty() && !hasAppendedFiles) {
            hasAppendedFiles = true;
            return commit(List.of(staged), stream);
        }
        transaction.append(pending(files), new CommitInfo(null, stream));
        return Committed.of(files, stream);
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

    @Override
    public void closeShared() {
        close();
        staging.discardIfEnded();
    }
}
