package dev.reactorgpu.io;

import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.journal.JournalProtocol;
import dev.reactorgpu.io.internal.journal.Snapshot;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Rig;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Commits to a dataset without a sink. Commit N of its stream has a file of one byte in each of two partitions, with N in its name. */
record LoggedDataset(Rig rig, Storage storage, String root) {
    static final String STREAM = "a stream";

    static Progress at(long offset) {
        return offset == 0 ? Progress.START : new Progress(new Offsets(Map.of("p", offset)), List.of());
    }

    LoggedDataset through(Storage other) {
        return new LoggedDataset(rig, other, root);
    }

    Transaction begin() {
        return JournalProtocol.INSTANCE.begin(location(), 1, () -> false);
    }

    boolean append(long number) {
        try (Transaction transaction = begin()) {
            return append(transaction, number);
        }
    }

    boolean append(Transaction transaction, long number) {
        return transaction.append(
                stage(transaction, number),
                new CommitInfo("write " + number, new CommitInfo.StreamUpdate(STREAM, at(number - 1), at(number))));
    }

    List<Storage.Pending> stage(Transaction transaction, long number) {
        return Stream.of("k=a", "k=b")
                .map(folder -> {
                    Storage.Staged file = JournalProtocol.INSTANCE
                            .staging(location(), transaction.writer())
                            .stage(
                                    folder,
                                    Long.toString(number),
                                    Internals.engine(rig.gpu).tiers().spillStore());
                    try {
                        file.write(0, List.of(ByteBuffer.allocate(1)));
                        return file.finish();
                    } catch (RuntimeException e) {
                        file.abandon();
                        throw e;
                    }
                })
                .toList();
    }

    long position() {
        return JournalProtocol.INSTANCE
                .progress(location(), STREAM)
                .offsets()
                .last()
                .getOrDefault("p", 0L);
    }

    boolean isCommitted(long number) {
        return JournalProtocol.INSTANCE.isCommitted(location(), "write " + number);
    }

    /** The numbers in the names of the files that a reader sees, in order. */
    List<Long> visible() {
        return Snapshot.of(storage, root, ParquetFormat.INSTANCE).files().stream()
                .map(file -> Long.valueOf(Locations.name(file.path()).replaceAll(".*-|\\.parquet", "")))
                .sorted()
                .toList();
    }

    /** What {@link #visible} gives after so many commits. */
    static List<Long> upTo(long commits) {
        return Stream.iterate(1L, n -> n <= commits, n -> n + 1)
                .flatMap(n -> Stream.of(n, n))
                .toList();
    }

    private DatasetLocation location() {
        return new DatasetLocation(storage, root, ParquetFormat.INSTANCE);
    }
}
