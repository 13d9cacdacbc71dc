package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.CommitInfo;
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

    /** Settles what dead writers left, and fails if the mode forbids this write. */
    public DatasetWrite(WriteSpec spec, ReadSet reads, BooleanSupplier cancelled) {
        this.spec = spec;
        this.reads = reads;
        try (Owned owned = new Owned()) {
            DatasetLocation dataset = spec.location();
            transaction = owned.add(spec.commitProtocol().begin(dataset, spec.threads(), cancelled));
            staging = spec.commitProtocol().staging(dataset, transaction.writer());
            existing = new ExistingData(spec, dataset.storage(), transaction.recover());
            existing.requireAllowed();
            first = existing.isKept() ? readFirst(dataset.storage(), existing.files()) : null;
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

    public WriteHandle handle() {
        return new WriteHandle(spec, transaction.writer(), first);
    }

    /** Whether committing no files would leave a dataset that has no schema. */
    public boolean needsFileForSchema() {
        return first == null;
    }

    /** Publishes exactly these files, and returns them in order of their paths. */
    public List<StagedFiles.File> commit(List<StagedFiles> tasks) {
        List<StagedFiles> known =
                tasks.stream().filter(task -> task.schema() != null).toList();
        WritePlan plan = known.isEmpty() ? null : planOf(known.get(0));
        known.forEach(task -> requireNonNull(plan).requireSameSchema(requireNonNull(task.schema())));
        List<StagedFiles.File> files = tasks.stream()
                .flatMap(task -> task.files().stream())
                .sorted(Comparator.comparing(StagedFiles.File::path))
                .toList();
        Set<List<@Nullable String>> written = files.stream()
                .filter(file -> file.rows() > 0)
                .map(StagedFiles.File::keyValues)
                .collect(Collectors.toSet());
        Set<String> atStart = existing.files().stream().map(StoredFile::path).collect(Collectors.toSet());
        transaction.commit(
                files.stream().map(StagedFiles.File::pending).toList(),
                now -> new ExistingData(spec, existing.storage(), now).replacedBy(plan, written, reads, atStart),
                CommitInfo.NONE);
        return files;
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
