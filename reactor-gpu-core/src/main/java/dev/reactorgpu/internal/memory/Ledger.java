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
    /** On the device and neither in use nor leaving, the longest unused first. */
    private final Set<TableCell> idle = new LinkedHashSet<>();

    private long residentBytes;
    private long idleBytes;
    private long leavingBytes;

    int tables() {
        return all.size();
    }

    long residentBytes() {
        return residentBytes;
    }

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
    }

    /** Applies a change to a cell's state and keeps the totals in step. */
    void change(TableCell cell, Runnable change) {
        count(cell, -cell.bytes());
        idle.remove(cell);
        change.run();
        count(cell, cell.bytes());
        if (isIdle(cell)) {
            idle.add(cell);
        }
    }

    private void count(TableCell cell, long bytes) {
        residentBytes += cell.resident ? bytes : 0;
        leavingBytes += cell.resident && cell.leaving ? bytes : 0;
        idleBytes += isIdle(cell) ? bytes : 0;
    }

    private static boolean isIdle(TableCell cell) {
        return cell.resident && !cell.leaving && cell.pins == 0;
    }

    /** Marks idle tables of about this many bytes as leaving, and retains them. Those that a step waits for go last. */
    List<TableCell> chooseVictims(long bytes) {
        List<TableCell> victims = new ArrayList<>();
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
        victims.forEach(cell -> change(cell, () -> cell.leaving = true));
        return victims;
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
