package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.listing.TableLogs;
import java.util.function.BooleanSupplier;

/** Commits through a journal in the dataset's own folder, and so needs no catalog. */
public enum JournalProtocol implements CommitProtocol {
    INSTANCE;

    @Override
    public Transaction begin(DatasetLocation dataset, int threads, BooleanSupplier cancelled) {
        TableLogs.requireNoneAbove(dataset.storage(), dataset.root(), dataset.format());
        return new JournalTransaction(dataset, threads, cancelled);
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
        return new CommitLog(dataset.storage(), dataset.root()).isCommitted(writeId);
    }
}
