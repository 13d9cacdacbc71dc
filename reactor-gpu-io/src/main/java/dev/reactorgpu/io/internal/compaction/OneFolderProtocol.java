package dev.reactorgpu.io.internal.compaction;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.io.internal.commit.CommitProtocol;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Staging;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.function.BooleanSupplier;

/** Stages the files of a write without keys in one partition's folder, whose name thus stays as its first writer spelled it. */
record OneFolderProtocol(CommitProtocol whole, String folder) implements CommitProtocol {
    private record OneFolder(Staging whole, String folder) implements Staging {
        @Override
        public Storage.Staged stage(String relativeFolder, String name, SpillStore buffers) {
            return whole.stage(folder, name, buffers);
        }

        @Override
        public void requireVisible() {
            whole.requireVisible();
        }

        @Override
        public void discardIfEnded() {
            whole.discardIfEnded();
        }
    }

    @Override
    public Staging staging(DatasetLocation dataset, String writer) {
        return new OneFolder(whole.staging(dataset, writer), folder);
    }

    @Override
    public Transaction begin(DatasetLocation dataset, int threads, BooleanSupplier cancelled) {
        return whole.begin(dataset, threads, cancelled);
    }

    @Override
    public Progress progress(DatasetLocation dataset, String streamId) {
        return whole.progress(dataset, streamId);
    }

    @Override
    public boolean isCommitted(DatasetLocation dataset, String writeId) {
        return whole.isCommitted(dataset, writeId);
    }
}
