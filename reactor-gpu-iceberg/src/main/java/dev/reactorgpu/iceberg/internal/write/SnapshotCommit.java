package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** One new snapshot on a branch, with our entries in its summary. It is tried again while other writers get in first. */
final class SnapshotCommit {
    private static final String COMMIT_ID = "reactor-gpu.commit-id";
    private static final String WRITE_ID = "reactor-gpu.write-id";

    /** Each includes the retries that the table's properties ask for. */
    private static final int MOST_ATTEMPTS = 10;

    private final SinkSettings settings;
    private final CommitInfo info;
    private final BooleanSupplier cancelled;
    private final String id = UUID.randomUUID().toString();

    /** What to commit. */
    interface Change {
        SnapshotUpdate<?> describe(Transaction transaction);

        /** Sees the branch's snapshots when the commit's turn comes, the newest first. It throws a {@link ValidationException} for a conflict. */
        default void check(Iterable<Snapshot> history) {}
    }

    /** Iceberg cleans up after failures of this type. Without a reason, the write id has been committed before. */
    private static final class Refusal extends ValidationException {
        private static final long serialVersionUID = 1L;

        private final @Nullable DatasetException reason;

        Refusal(@Nullable DatasetException reason) {
            super("The commit was refused.");
            this.reason = reason;
        }
    }

    SnapshotCommit(SinkSettings settings, CommitInfo info, BooleanSupplier cancelled) {
        this.settings = settings;
        this.info = info;
        this.cancelled = cancelled;
    }

    private static boolean has(Iterable<Snapshot> history, String key, @Nullable String value) {
        return value != null
                && StreamSupport.stream(history.spliterator(), false)
                        .anyMatch(snapshot -> value.equals(TableVersion.summaryEntry(snapshot, key)));
    }

    static boolean isCommitted(Iterable<Snapshot> history, @Nullable String writeId) {
        return has(history, WRITE_ID, writeId);
    }

    /** Whether {@link #run} failed so that the snapshot may exist, now or later. */
    static boolean isUnknown(RuntimeException failure) {
        return failure.getCause() instanceof CommitStateUnknownException;
    }

    /** Whether {@link #run} failed because another commit changed what this one was based on. */
    static boolean isConflict(RuntimeException failure) {
        return failure.getCause() instanceof ValidationException;
    }

    /**
     * It blocks.
     *
     * @param creation set if the commit creates the table
     * @return false if the write id has been committed before
     */
    boolean run(Change change, @Nullable Transaction creation) {
        for (int attempt = 1; ; attempt++) {
            try {
                attempt(
                        change,
                        creation != null ? creation : settings.table.load().newTransaction());
                return true;
            } catch (Refusal refusal) {
                if (refusal.reason == null) {
                    return false;
                }
                throw refusal.reason;
            } catch (CommitFailedException | AlreadyExistsException e) {
                if (creation != null || attempt == MOST_ATTEMPTS) {
                    throw failure(
                            creation != null
                                    ? "another writer has created it meanwhile"
                                    : "other writers kept getting in first",
                            e);
                }
            } catch (CommitStateUnknownException e) {
                throw new DatasetException(
                        "It is unknown whether the commit to the table " + settings.table.name()
                                + " took effect, so its files are kept. With a writeId or with positions, the write is safe to repeat. "
                                + e.getCause(),
                        e);
            } catch (ValidationException e) {
                throw failure("another commit conflicts with this one", e);
            } catch (GpuException | CancellationException e) {
                throw e;
            } catch (RuntimeException e) {
                throw failure("it failed", e);
            }
        }
    }

    private DatasetException failure(String why, RuntimeException cause) {
        return new DatasetException(
                "Nothing was committed to the table " + settings.table.name() + ", because " + why + ": "
                        + IcebergErrors.describe(cause),
                cause);
    }

    private void attempt(Change change, Transaction transaction) {
        if (cancelled.getAsBoolean()) {
            throw new CancellationException("The write to the table " + settings.table.name() + " was cancelled.");
        }
        SnapshotUpdate<?> update = change.describe(transaction);
        update.toBranch(settings.branch);
        update.set(COMMIT_ID, id);
        Optional.ofNullable(info.writeId()).ifPresent(writeId -> update.set(WRITE_ID, writeId));
        update.validateWith(
                history -> validate(change, history, transaction.table().properties()));
        if (info.stream() == null) {
            update.commit();
        } else {
            positionOf(info.stream()).commit(update, transaction, info.stream().progress());
        }
        try {
            transaction.commitTransaction();
        } catch (RuntimeException e) {
            // Only Iceberg's own marker says that the catalog has not changed. A lost connection does not.
            if (e instanceof CleanableFailure) {
                throw e;
            } else if (!isInTable(e)) {
                throw e instanceof CommitStateUnknownException || e instanceof AlreadyExistsException
                        ? e
                        : new CommitStateUnknownException(e);
            }
        }
    }

    private boolean isInTable(RuntimeException failure) {
        try {
            return has(settings.head(settings.table.load()).history(), COMMIT_ID, id);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    private boolean validate(Change change, Iterable<Snapshot> history, Map<String, String> properties) {
        if (isCommitted(history, info.writeId())) {
            throw new Refusal(null);
        }
        try {
            CommitInfo.StreamUpdate stream = info.stream();
            if (stream != null && !positionOf(stream).read(history, properties).equals(stream.expected())) {
                throw new DatasetException("Another writer has moved stream \"" + stream.id() + "\" of the table "
                        + settings.table.name() + ", so this one would repeat rows. Run one writer for each streamId.");
            }
            change.check(history);
            return true;
        } catch (DatasetException e) {
            throw new Refusal(e);
        }
    }

    private StoredPosition positionOf(CommitInfo.StreamUpdate stream) {
        return new StoredPosition(settings.table.name(), settings.branch, stream.id());
    }
}
