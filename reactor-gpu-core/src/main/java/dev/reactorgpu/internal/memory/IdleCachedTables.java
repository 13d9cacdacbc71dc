package dev.reactorgpu.internal.memory;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The cached tables that could leave the device, in the order in which they should. The semaphore's lock guards it.
 *
 * <p>A table is due again after its usual interval between reads, and time is measured in cached bytes read. The one whose due time is
 * furthest from now goes first, on either side. So a repeated scan gives up what it has just read and keeps the rest, where evicting
 * the least recently used would keep nothing, and tables that are no longer read go once they are overdue.
 */
final class IdleCachedTables {
    /** A table that was never read is more overdue than any other. */
    private static final long NEVER = Long.MIN_VALUE / 2;

    /** An interval that is this many times the latest one is out of date. */
    private static final int MOST_INTERVAL_RATIO = 8;

    private final NavigableSet<TableCell> unwanted = new TreeSet<>(
            Comparator.<TableCell>comparingLong(cell -> cell.reads.due).thenComparingLong(cell -> cell.reads.number));
    /** Those that a queued step will read. Scans begin with the oldest. */
    private final NavigableSet<TableCell> wanted = new TreeSet<>(Comparator.comparingLong(cell -> cell.reads.number));

    private long bytes;
    private long unwantedBytes;
    private long allCachedBytes;
    private long numbers;
    private long now;

    /** When a table was read. It changes only while the table is not listed. */
    static final class Reads {
        private long number;
        private long count;
        private long last;
        private long due = NEVER;

        boolean any() {
            return count > 0;
        }
    }

    long bytes() {
        return bytes;
    }

    long unwantedBytes() {
        return unwantedBytes;
    }

    void cached(TableCell cell) {
        cell.reads.number = numbers++;
        allCachedBytes += cell.bytes();
    }

    void freed(TableCell cell) {
        allCachedBytes -= cell.bytes();
    }

    void read(TableCell cell) {
        Reads reads = cell.reads;
        now += cell.bytes();
        long latest = now - reads.last;
        long interval;
        if (reads.count == 0) {
            interval = allCachedBytes;
        } else if (reads.count == 1) {
            interval = latest;
        } else {
            interval = (3 * Math.min(reads.due - reads.last, MOST_INTERVAL_RATIO * latest) + latest) / 4;
        }
        reads.count++;
        reads.last = now;
        reads.due = now + interval;
    }

    void add(TableCell cell) {
        (cell.waiters > 0 ? wanted : unwanted).add(cell);
        count(cell, cell.bytes());
    }

    void remove(TableCell cell) {
        if ((cell.waiters > 0 ? wanted : unwanted).remove(cell)) {
            count(cell, -cell.bytes());
        }
    }

    private void count(TableCell cell, long change) {
        bytes += change;
        unwantedBytes += cell.waiters > 0 ? 0 : change;
    }

    /** The next to go, which stays listed. */
    @Nullable
    TableCell next() {
        if (unwanted.isEmpty()) {
            return wanted.isEmpty() ? null : wanted.last();
        }
        TableCell overdue = unwanted.first();
        TableCell distant = unwanted.last();
        return now - overdue.reads.due > distant.reads.due - now ? overdue : distant;
    }
}
