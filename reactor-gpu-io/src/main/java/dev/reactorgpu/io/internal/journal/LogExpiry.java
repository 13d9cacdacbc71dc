package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.journal.LogPointers.Kind;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** Removes what a {@link CommitLog} no longer needs. Write ids and positions stay. */
public record LogExpiry(CommitLog log) {
    /** Entries are small, so a follower may lag by this much even if replaced files are not kept. */
    private static final Duration SHORTEST_HISTORY = Duration.ofDays(7);

    /** Deletes the copies of files that were replaced longer ago than this, and old entries. It is safe beside commits and beside itself. */
    public void run(Duration retention) {
        LogPointers pointers = log.pointers();
        long purged = sweep(
                Kind.PURGED,
                pointers.head(),
                retention,
                (number, entry) -> entry.filter(LogEntry::rewrite)
                        .ifPresent(rewrite -> Parallel.forEach(rewrite.replaced(), log.threads(), this::deleteCopy)));
        // Whoever has just read the head's number must still find its entry, so the last old entry stays too.
        sweep(
                Kind.PRUNED,
                Math.min(purged, pointers.head() - 2),
                SHORTEST_HISTORY,
                (number, entry) -> log.delete(number));
    }

    /** Handles the entries after a pointer while they are old enough, and returns where the pointer is then. */
    private long sweep(Kind kind, long last, Duration age, BiConsumer<Long, Optional<LogEntry>> action) {
        long done = log.pointers().number(kind);
        long now = System.currentTimeMillis();
        while (done < last) {
            long first = done + 1;
            List<Optional<LogEntry>> some = log.readEach(first, Math.min(last, done + 4L * log.threads()));
            List<Optional<LogEntry>> old = some.stream()
                    .takeWhile(entry -> entry.isEmpty()
                            || Duration.ofMillis(now - entry.get().time()).compareTo(age) >= 0)
                    .toList();
            done += old.size();
            if (!old.isEmpty()) {
                Parallel.forEach(
                        LongStream.rangeClosed(first, done).boxed().toList(),
                        log.threads(),
                        number -> action.accept(number, old.get((int) (number - first))));
                log.pointers().move(kind, done, "done");
            }
            if (old.size() < some.size()) {
                break;
            }
        }
        return done;
    }

    private void deleteCopy(StoredFile file) {
        String folder = ReplacedFiles.folderOf(log.root(), file);
        log.storage().listShallow(folder).forEach(copy -> log.storage().delete(copy.path()));
        while (log.storage().removeIfEmpty(folder)) {
            folder = Locations.parent(folder);
        }
    }
}
