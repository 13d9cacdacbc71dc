package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.listing.TableLogs;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.function.BooleanSupplier;

/** Commits through a journal in the dataset's own folder, and so needs no catalog. */
public enum JournalProtocol implements CommitProtocol {
    INSTANCE;

    @Override
    public Transaction begin(DatasetLocation dataset, int threads, BooleanSupplier cancelled) {
        TableLogs.requireNoneAbove(dataset.storage(), dataset.root(), dataset.format());
        requireNoLogAbove(dataset.storage(), dataset.root());
        return new JournalTransaction(dataset, threads, cancelled);
    }

    /** That log would not hear of the commit, so its followers would miss rows. */
    private static void requireNoLogAbove(Storage storage, String root) {
        for (String above : HivePath.foldersAbovePartition(root)) {
            if (storage.unlessDenied(() ->
                                    new CommitLog(storage, above).pointers().head())
                            .orElse(0L)
                    > 0) {
                throw new DatasetException(
                        root + " is a partition of " + above
                                + ", which keeps a log of its commits. Name that folder instead, with partitionBy for a write.");
            }
        }
    }

    @Override
    public Staging staging(DatasetLocation dataset, String writer) {
        return new JournalStaging(dataset.storage(), dataset.root(), dataset.format(), writer);
    }

    @Override
    public Progress progress(DatasetLocation dataset, String streamId) {
        return new CommitLog(dataset.storage(), dataset.root()).progress(streamId);
    }

    @Override
    public boolean isCommitted(DatasetLocation dataset, String writeId) {
        CommitLog log = new CommitLog(dataset.storage(), dataset.root());
        return log.isCommitted(writeId, log.head());
    }
}
