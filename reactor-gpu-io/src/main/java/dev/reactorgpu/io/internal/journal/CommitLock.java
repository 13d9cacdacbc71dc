package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the commits to a dataset exclude each other. A writer puts down a lock file and then lists the others: if a live writer has one
 * too, it withdraws its own and tries again. That needs no file locks or conditional writes, and nobody ever has to break a lock.
 */
record CommitLock(ControlFolder folder, String writer, Lease lease, int threads, BooleanSupplier cancelled) {
    private static final Logger LOG = LoggerFactory.getLogger(CommitLock.class);
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(15);

    /** Waits for this writer's turn, and then settles what dead writers left. */
    Resource acquire() {
        Resource unlock = this::unlock;
        long start = System.nanoTime();
        for (int attempt = 1; ; attempt++) {
            try (Owned held = new Owned()) {
                held.add(unlock);
                folder.put(writer, ControlFolder.LOCK, new byte[] {'\n'});
                List<StoredFile> files = folder.list();
                Set<String> dead = lease.deadAmong(files);
                Optional<StoredFile> rival = files.stream()
                        .filter(file -> file.name().endsWith(ControlFolder.LOCK)
                                || file.name().endsWith(ControlFolder.JOURNAL))
                        .filter(file -> !ControlFolder.writerOf(file).equals(writer)
                                && !dead.contains(ControlFolder.writerOf(file)))
                        .findAny();
                if (rival.isEmpty()) {
                    dead.forEach(this::settle);
                    return held.handOver(unlock);
                } else if (System.nanoTime() - start > LOCK_PATIENCE.toNanos()) {
                    throw new DatasetException("Another writer has been committing to " + folder.root() + " for over "
                            + LOCK_PATIENCE.toMinutes() + " minutes: "
                            + rival.get().path());
                }
            }
            requireNotCancelled();
            Backoff.sleep(attempt);
        }
    }

    /** A failure here must not make a finished commit look failed. The lock ends with the lease in any case. */
    private void unlock() {
        try {
            folder.storage().delete(folder.file(writer, ControlFolder.LOCK));
        } catch (DatasetException e) {
            LOG.debug("A lock could not be removed.", e);
        }
    }

    private void settle(String dead) {
        StoredFile file = folder.storage().find(folder.file(dead, ControlFolder.JOURNAL));
        Journal journal = file == null ? null : Journal.read(folder, file);
        if (journal != null) {
            boolean finished = new JournalApplier(folder, dead, journal, threads).recover();
            LOG.warn(
                    "An earlier commit to {} was cut off. It has now been {}.",
                    folder.root(),
                    finished ? "finished" : "undone");
        }
        folder.forget(dead);
    }

    void requireNotCancelled() {
        if (cancelled.getAsBoolean()) {
            throw new CancellationException("The write to " + folder.root() + " was cancelled.");
        }
    }
}
