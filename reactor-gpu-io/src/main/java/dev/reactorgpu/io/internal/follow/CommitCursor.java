package dev.reactorgpu.io.internal.follow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.dataset.WholeDataset;
import dev.reactorgpu.io.internal.journal.CommitLog;
import dev.reactorgpu.io.internal.journal.JournalProtocol;
import dev.reactorgpu.io.internal.journal.LogEntry;
import dev.reactorgpu.io.internal.journal.LogPointers;
import dev.reactorgpu.io.internal.journal.Snapshot;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A follower's place in a dataset's log. Its offsets have one partition, the log's id, and count commits. It is for one thread at a time,
 * and its methods block.
 */
final class CommitCursor {
    private final DatasetLocation dataset;
    private final CommitLog log;
    private final Progress from;
    private final BooleanSupplier cancelled;

    /** Null until the files that the dataset already had have been given. */
    private @Nullable Place place;

    /** The files with the rows that came after the previous offsets and up to these. */
    record Increment(List<StoredFile> files, Offsets reached) {}

    private record Place(String log, long commit) {
        static Place after(LogEntry entry) {
            return new Place(entry.log(), entry.number());
        }

        Offsets offsets() {
            return new Offsets(Map.of(log, commit));
        }
    }

    CommitCursor(DatasetLocation dataset, Progress from, BooleanSupplier cancelled) {
        this.dataset = dataset;
        this.from = from;
        this.cancelled = cancelled;
        log = new CommitLog(dataset.storage(), dataset.root());
    }

    /** Checks the folder and the position, and returns the dataset's present files. It is called first. */
    List<StoredFile> open() {
        Snapshot now = WholeDataset.list(dataset, "follow");
        if (!from.offsets().equals(Offsets.NONE)) {
            place = placeOf(from.offsets(), now.commit());
        }
        return now.files();
    }

    private Place placeOf(Offsets offsets, @Nullable LogEntry head) {
        Long commit = head == null ? null : offsets.last().get(head.log());
        if (head == null || commit == null || commit > head.number()) {
            throw cannotGoOn(
                    "the position " + offsets.last()
                            + " is not one of its commits. It is another source's, or the dataset was deleted or restored since");
        }
        return new Place(head.log(), commit);
    }

    /** Empty if nothing has been committed since. */
    Optional<Increment> next() {
        return place == null ? existing() : after(place);
    }

    private Optional<Increment> existing() {
        Snapshot now = WholeDataset.list(dataset, "follow");
        LogEntry head = now.commit();
        List<Offsets> stops = from.replayStops();
        if (head == null && stops.isEmpty()) {
            if (now.files().isEmpty()) {
                return Optional.empty();
            }
            beginLog();
            return Optional.empty();
        }
        // A step with state has seen the dataset as it was at the first stop, and must see just that again.
        Place first = stops.isEmpty() ? Place.after(requireNonNull(head)) : placeOf(stops.get(0), head);
        long last = requireNonNull(head).number();
        List<StoredFile> files = first.commit == last ? now.files() : rolledBack(now.files(), last, first.commit);
        place = first;
        return Optional.of(new Increment(files, first.offsets()));
    }

    /** Plain writes are entered in a log only once there is one. */
    private void beginLog() {
        try (Transaction transaction = JournalProtocol.INSTANCE.begin(dataset, 1, cancelled)) {
            transaction.append(List.of(), CommitInfo.NONE);
        } catch (DatasetException e) {
            throw new DatasetException(
                    "Cannot follow " + dataset.root()
                            + ": it has no commit log yet, and the first follower must be able to write one. "
                            + e.getMessage(),
                    e);
        }
    }

    private List<StoredFile> rolledBack(List<StoredFile> now, long head, long commit) {
        List<LogEntry> later = log.read(commit + 1, head);
        if (commit + later.size() < head) {
            throw forgotten(commit + later.size() + 1);
        }
        Map<String, StoredFile> files = new TreeMap<>();
        now.forEach(file -> files.put(file.path(), file));
        for (int i = later.size() - 1; i >= 0; i--) {
            requireNoOverwrite(later.get(i));
            later.get(i).rollBack(files, path -> true);
        }
        return present(List.copyOf(files.values()));
    }

    private Optional<Increment> after(Place last) {
        long number = last.commit + 1;
        LogEntry entry = log.read(number);
        if (entry == null) {
            LogPointers pointers = log.pointers();
            requireSameLog(last, pointers.log());
            if (pointers.head() < number) {
                return Optional.empty();
            }
            entry = log.read(number);
            if (entry == null) {
                throw forgotten(number);
            }
        }
        requireSameLog(last, entry.log());
        requireNoOverwrite(entry);
        place = new Place(last.log, number);
        return Optional.of(new Increment(entry.rewrite() ? List.of() : present(entry.added()), place.offsets()));
    }

    private void requireSameLog(Place last, String id) {
        if (!id.equals(last.log)) {
            throw cannotGoOn("its commit log has been deleted");
        }
    }

    private void requireNoOverwrite(LogEntry entry) {
        if (entry.isOverwrite()) {
            throw cannotGoOn("commit " + entry.number() + " overwrote "
                    + entry.replaced().get(0).path() + ", and rows that were given cannot be taken back");
        }
    }

    private List<StoredFile> present(List<StoredFile> files) {
        Storage storage = dataset.storage();
        Parallel.forEach(files, Stages.WINDOW, file -> {
            if (!storage.isUnchanged(file) && ReplacedFiles.find(storage, file) == null) {
                throw cannotGoOn(
                        file.path()
                                + " is gone. It was overwritten or deleted, or compacted longer ago than replaced files are kept");
            }
        });
        return files;
    }

    private DatasetException forgotten(long commit) {
        return cannotGoOn("its log no longer has commit " + commit);
    }

    private DatasetException cannotGoOn(String reason) {
        return new DatasetException("Cannot go on following " + dataset.root() + ": " + reason
                + ". To read all its rows anew, follow it from StreamPosition.start().");
    }
}
