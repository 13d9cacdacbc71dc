package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.Snapshot;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The part of a write that happens once, however many processes stage its files. Its methods block. */
public final class DatasetWrite implements Resource {
    private final WriteSpec spec;
    private final Transaction transaction;
    private final ExistingData existing;

    /** Settles what dead writers left, and fails if the mode forbids this write. */
    public DatasetWrite(WriteSpec spec, BooleanSupplier cancelled) {
        this.spec = spec;
        try (Owned owned = new Owned()) {
            Storage storage = spec.storages().apply(spec.root());
            transaction = owned.add(new Transaction(storage, spec.root(), spec.threads(), cancelled));
            transaction.recover();
            existing = new ExistingData(
                    spec, storage, Snapshot.list(storage, spec.root(), spec.root(), folder -> true, file -> true));
            existing.requireAllowed();
            owned.handOver(this);
        }
    }

    public Ticket ticket() {
        return new Ticket(spec, transaction.staging().writer(), existing.files());
    }

    /** Whether committing no files would leave a dataset that has no schema. */
    public boolean needsFileForSchema() {
        return !existing.isKept();
    }

    /** Publishes exactly these files, and returns them in order of their paths. */
    public List<StagedFiles.File> commit(List<StagedFiles> parts) {
        List<StagedFiles> known =
                parts.stream().filter(part -> part.schema() != null).toList();
        WritePlan plan = known.isEmpty() ? null : planOf(known.get(0));
        known.forEach(part -> requireNonNull(plan).requireSameSchema(requireNonNull(part.schema())));
        List<StagedFiles.File> files = parts.stream()
                .flatMap(part -> part.files().stream())
                .sorted(Comparator.comparing(StagedFiles.File::path))
                .toList();
        List<List<@Nullable String>> written = files.stream()
                .filter(file -> file.rows() > 0)
                .map(StagedFiles.File::keyValues)
                .toList();
        transaction.commit(
                files.stream().map(StagedFiles.File::pending).toList(),
                now -> new ExistingData(spec, existing.storage(), now).replacedBy(plan, written));
        return files;
    }

    /** The file that the stored schema came from is not read again, since another writer may have replaced it. */
    private WritePlan planOf(StagedFiles part) {
        return new WritePlan(requireNonNull(part.schema()), spec.keys(), data -> requireNonNull(part.stored()));
    }

    @Override
    public void close() {
        transaction.close();
    }

    /** Closes a write that other processes staged for. One that still found the lease has left its files to us. */
    public void closeShared() {
        close();
        transaction.staging().discardIfEnded();
    }
}
