package dev.reactorgpu.internal.memory;

import dev.reactorgpu.internal.observe.PipelineTrace;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which tables exist, where they are, and which of them could leave the device. The semaphore's lock guards it. */
final class Ledger {
    private static final int HOLDERS_NAMED = 3;

    private final Set<TableCell> all = new HashSet<>();
    /** On the device and neither in use nor leaving nor cached, the longest unused first. */
    private final Set<TableCell> idle = new LinkedHashSet<>();

    private final IdleCachedTables idleCached = new IdleCachedTables();

    private long residentBytes;
    private long idleBytes;
    private long leavingBytes;

    int tables() {
        return all.size();
    }

    long residentBytes() {
        return residentBytes;
    }

    long idleCachedBytes() {
        return idleCached.bytes();
    }

    /** Of the idle cached tables, those that no queued step will read. */
    long unwantedCachedBytes() {
        return idleCached.unwantedBytes();
    }

    /** Without the cached tables. */
    long idleBytes() {
        return idleBytes;
    }

    long leavingBytes() {
        return leavingBytes;
    }

    void add(TableCell cell, boolean resident) {
        all.add(cell);
        change(cell, () -> cell.resident = resident);
    }

    void remove(TableCell cell) {
        all.remove(cell);
        change(cell, () -> cell.resident = false);
        if (cell.cached) {
            idleCached.freed(cell);
        }
    }

    void markCached(TableCell cell) {
        change(cell, () -> {
            cell.cached = true;
            idleCached.cached(cell);
        });
    }

    void pin(TableCell cell) {
        change(cell, () -> {
            cell.pins++;
            if (cell.cached) {
                idleCached.read(cell);
            }
        });
    }

    /** Waiting for a table is no use of it, so an ordinary one keeps its place. */
    void addWaiters(TableCell cell, int count) {
        if (cell.cached) {
            change(cell, () -> cell.waiters += count);
        } else {
            cell.waiters += count;
        }
    }

    /** Applies a change to a cell's state and keeps the totals in step. */
    void change(TableCell cell, Runnable change) {
        count(cell, -cell.bytes());
        if (!cell.cached) {
            idle.remove(cell);
        } else if (isIdle(cell)) {
            idleCached.remove(cell);
        }
        change.run();
        count(cell, cell.bytes());
        if (isIdle(cell) && !cell.cached) {
            idle.add(cell);
        } else if (isIdle(cell) && cell.bytes() > 0) {
            idleCached.add(cell);
        }
    }

    private void count(TableCell cell, long bytes) {
        residentBytes += cell.resident ? bytes : 0;
        leavingBytes += cell.resident && cell.leaving ? bytes : 0;
        idleBytes += isIdle(cell) && !cell.cached ? bytes : 0;
    }

    private static boolean isIdle(TableCell cell) {
        return cell.resident && !cell.leaving && cell.pins == 0;
    }

    /**
     * Marks idle tables of about this many bytes as leaving, and retains them. Cached tables go first, but ordinary ones make up at least
     * {@code ordinaryBytes}.
     */
    List<TableCell> chooseVictims(long bytes, long ordinaryBytes) {
        if (bytes <= 0 && ordinaryBytes <= 0) {
            return List.of();
        }
        List<TableCell> victims = new ArrayList<>();
        long chosen = chooseOrdinary(ordinaryBytes, victims);
        while (chosen < bytes) {
            TableCell cell = idleCached.next();
            if (cell == null) {
                chooseOrdinary(bytes - chosen, victims);
                break;
            }
            // One that cannot be retained is being freed, so it is leaving too.
            change(cell, () -> cell.leaving = true);
            if (cell.tryRetain()) {
                victims.add(cell);
                chosen += cell.bytes();
            }
        }
        return victims;
    }

    /** Those that a step waits for go last. Returns the bytes that it has added. */
    private long chooseOrdinary(long bytes, List<TableCell> victims) {
        int before = victims.size();
        long chosen = 0;
        for (boolean wanted : new boolean[] {false, true}) {
            for (Iterator<TableCell> cells = idle.iterator(); chosen < bytes && cells.hasNext(); ) {
                TableCell cell = cells.next();
                if ((cell.waiters > 0) == wanted && cell.bytes() > 0 && cell.tryRetain()) {
                    victims.add(cell);
                    chosen += cell.bytes();
                }
            }
        }
        victims.subList(before, victims.size()).forEach(cell -> change(cell, () -> cell.leaving = true));
        return chosen;
    }

    Map<PipelineTrace, Holdings> byOwner() {
        Map<PipelineTrace, Holdings> held = new HashMap<>();
        for (TableCell cell : all) {
            if (cell.owner != null) {
                held.merge(cell.owner, Holdings.of(cell), Holdings::plus);
            }
        }
        return held;
    }

    String largestHolders() {
        return all.stream()
                .collect(Collectors.groupingBy(TableCell::origin, Collectors.summingLong(TableCell::bytes)))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(HOLDERS_NAMED)
                .map(holder -> Sizes.format(holder.getValue()) + " from " + holder.getKey())
                .collect(Collectors.joining(", "));
    }
}
