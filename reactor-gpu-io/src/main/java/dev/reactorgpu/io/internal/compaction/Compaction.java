package dev.reactorgpu.io.internal.compaction;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.compaction.FileGroups.Group;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.WholeDataset;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.journal.CommitLog;
import dev.reactorgpu.io.internal.journal.LogExpiry;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.parquet.ParquetOutputFormat;
import dev.reactorgpu.io.internal.parquet.PartitionFileFormat;
import dev.reactorgpu.io.internal.scan.ParquetDataset;
import dev.reactorgpu.io.internal.scan.ParquetScan;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.FolderTarget;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to a compaction. It runs on a thread that may block, and commits each group of files on its own. */
public final class Compaction {
    private static final int MOST_THREADS = 8;

    private final Engine engine;
    private final WriteSpec spec;
    private final Duration keepReplaced;

    private final DatasetLocation dataset;
    private final CommitProtocol protocol;
    private final int threads;
    private final Cancellable cancellable;
    private final List<StagedFiles.File> written = new ArrayList<>();
    private int replaced;
    private int groups;

    /** What was committed. */
    public record Summary(int replacedFiles, List<StagedFiles.File> written) {}

    private Compaction(Engine engine, WriteSpec spec, Duration keepReplaced, Cancellable cancellable) {
        this.cancellable = cancellable;
        this.engine = engine;
        this.spec = spec;
        this.keepReplaced = keepReplaced;

        protocol = ((FolderTarget) spec.target()).protocol();
        dataset = new DatasetLocation(spec.storages().apply(spec.root()), spec.root(), ParquetFormat.INSTANCE);
        threads = Math.min(MOST_THREADS, spec.maxOpenFiles());
    }

    /** Takes a Parquet sink's spec, of which the keys and the mode do not matter. */
    public static Mono<Summary> run(Engine engine, WriteSpec spec, Duration keepReplaced) {
        return Cancellable.run(
                "A compaction", cancellable -> new Compaction(engine, spec, keepReplaced, cancellable).run());
    }

    private Summary run() {
        Resource hold = engine.hold();
        try (hold) {
            requireWanted();
            if (!WholeDataset.list(dataset, "compact").files().isEmpty()) {
                mergeAll();
                new LogExpiry(new CommitLog(dataset.storage(), dataset.root())).run(keepReplaced);
            }
            return new Summary(replaced, written);
        }
    }

    private void mergeAll() {
        FileGroups chooser = new FileGroups(dataset.storage(), spec.maxFileBytes(), spec.maxFileRows(), threads);
        Transaction transaction = protocol.begin(dataset, threads, cancellable::isCancelled);
        // A cancelled write may stage a little more while the transaction closes.
        Resource lateFiles = protocol.staging(dataset, transaction.writer())::discardIfEnded;
        try (lateFiles;
                transaction) {
            for (List<StoredFile> small : chooser.smallByFolder(transaction.recover())) {
                requireWanted();
                chooser.of(small).forEach(group -> merge(group, transaction));
            }
        }
    }

    /** A group that another writer changes first is left to that writer. */
    private void merge(Group group, Transaction transaction) {
        List<StagedFiles.File> merged;
        List<Storage.Pending> pending;
        try {
            merged = stageMerged(group, transaction.writer());
            pending = new ArrayList<>(stageCopies(group, transaction.writer()));
        } catch (DatasetException e) {
            if (group.files().stream().allMatch(dataset.storage()::isUnchanged)) {
                throw e;
            }
            return;
        }
        merged.forEach(file -> pending.add(file.pending()));
        if (transaction.rewrite(pending, group.files())) {
            replaced += group.files().size();
            written.addAll(merged);
        }
    }

    private List<StagedFiles.File> stageMerged(Group group, String writer) {
        requireWanted();
        StoredFile first = group.files().get(0);
        WriteSpec write = new WriteSpec(
                spec.root(),
                List.of(),
                WriteSpec.Mode.ERROR,
                new PartitionFileFormat((ParquetOutputFormat) spec.format(), group.keys()),
                new FolderTarget(
                        new OneFolderProtocol(protocol, Locations.parent(Locations.below(spec.root(), first.path())))),
                spec.maxFileBytes(),
                spec.maxFileRows(),
                spec.maxOpenFiles(),
                spec.storages(),
                spec.streamId(),
                null);
        WriteHandle handle = new WriteHandle(write, writer, write.format().readExisting(dataset.storage(), first));
        List<StagedFiles.File> files = cancellable
                .await(WriteJob.stage(handle, groups++, false, read(group), new Scope()))
                .files();
        long rows = files.stream().mapToLong(StagedFiles.File::rows).sum();
        if (rows != group.rows()) {
            throw new DatasetException("The files in " + Locations.parent(first.path()) + " declare " + group.rows()
                    + " rows, but " + rows + " were read, so they were not compacted.");
        }
        return files;
    }

    /** The stored columns alone. */
    private Flux<TableHandle> read(Group group) {
        List<InputFile> files = group.files().stream()
                .map(file -> new InputFile(dataset.storage(), file, Map.of()))
                .toList();
        ParquetScanSpec scan = new ParquetScanSpec(
                List.of(spec.root()),
                null,
                Condition.always(),
                Condition.always(),
                false,
                null,
                Map.of(),
                true,
                spec.storages(),
                null);
        return ParquetScan.flux(
                engine, scan.reading(ParquetDataset.describe(scan, files).allColumns(), files));
    }

    private List<Storage.Pending> stageCopies(Group group, String writer) {
        KeptCopies copies = new KeptCopies(
                dataset, protocol.staging(dataset, writer), engine.tiers().spillStore());
        return Parallel.map(keepReplaced.isZero() ? List.<StoredFile>of() : group.files(), threads, file -> {
            requireWanted();
            return copies.stage(file);
        });
    }

    private void requireWanted() {
        engine.requireOpen();
        cancellable.requireWanted();
    }
}
