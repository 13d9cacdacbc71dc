package dev.reactorgpu.internal.memory;

import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.observe.PipelineTrace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Grants steps a stream and device memory together, asynchronously.
 *
 * <p>The pipeline with the fewest running steps goes first, and equal ones take turns. Within one, the stage nearest the
 * end goes first. A source may fill three quarters of the budget, or seven eighths if its pipeline is small, and simply
 * waits while its pipeline is busy with anything else. Any other request holds its turn until it fits, and has idle
 * tables spilled once they fill half of the budget. When nothing runs, the request in turn is granted whatever its size,
 * so there is always progress or an allocation failure.
 *
 * <p>Idle cached tables count towards neither the sources' share nor that half. A request that lacks only their room evicts
 * as much as it needs, at once.
 */
public final class MemorySemaphore {
    private static final long RECLAIM_WAIT_MILLIS = 5_000;
    /** A pipeline is small until its steps have together reserved this part of the budget. */
    private static final int SMALL_PART = 32;

    private static final Comparator<Reservation> PRIORITY = Comparator.<Reservation, Boolean>comparing(
                    waiter -> waiter.request.source())
            .thenComparingInt(waiter -> waiter.request.depth())
            .thenComparingLong(waiter -> waiter.ticket);

    /** An allocator reports a failure on the allocating thread, and passes nothing else along. */
    private static final ThreadLocal<Boolean> MAY_WAIT = ThreadLocal.withInitial(() -> true);

    private final long limit;
    /** More decoders than this only share the bus, and finish together instead of one after the other. */
    private final int mostSources;

    private final Ledger ledger = new Ledger();
    /** In the order of their turns. */
    private final Map<Activity, TreeSet<Reservation>> waiting = new LinkedHashMap<>();

    private final Map<Activity, Integer> runningOf = new HashMap<>();

    private int streams;
    private int running;
    private int runningSources;
    private int stalled;
    private boolean exclusive;
    private long reserved;
    private long tickets;
    private long finished;

    public MemorySemaphore(long limit, int streams) {
        this.limit = limit;
        this.streams = streams;
        mostSources = Math.max(2, streams * 3 / 8);
    }

    public long limit() {
        return limit;
    }

    /** Bytes of tables on the device and of running steps' reservations. */
    public synchronized long used() {
        return ledger.residentBytes() + reserved;
    }

    public synchronized int tables() {
        return ledger.tables();
    }

    /** How many steps wait for a stream or for memory. */
    public synchronized int waiters() {
        return waiting.values().stream().mapToInt(TreeSet::size).sum();
    }

    /** Pipelines that have nothing are left out. */
    public synchronized Map<PipelineTrace, Holdings> holdings() {
        Map<PipelineTrace, Holdings> held = ledger.byOwner();
        runningOf.forEach(
                (pipeline, steps) -> held.merge(pipeline.trace(), new Holdings(0, 0, 0, steps, 0), Holdings::plus));
        waiting.forEach((pipeline, queue) ->
                held.merge(pipeline.trace(), new Holdings(0, 0, 0, 0, queue.size()), Holdings::plus));
        return held;
    }

    /** Says which operators made the most bytes of the tables that are open. */
    public synchronized String largestHolders() {
        return ledger.largestHolders();
    }

    /**
     * Queues a request. {@code onGrant} runs on any thread, perhaps this one, and must not block. From the grant on, the
     * pipeline counts as busy until the receiver calls {@link Activity#exit}.
     */
    public Reservation acquire(Request request, Consumer<Reservation> onGrant) {
        request.pipeline().watch(this);
        Reservation waiter;
        synchronized (this) {
            waiter = new Reservation(this, request, tickets++, onGrant);
            waiting.computeIfAbsent(request.pipeline(), pipeline -> new TreeSet<>(PRIORITY))
                    .add(waiter);
            request.inputs().forEach(input -> ledger.addWaiters(input, 1));
        }
        dispatch();
        return waiter;
    }

    boolean cancel(Reservation waiter) {
        boolean removed = dequeue(waiter);
        dispatch();
        return removed;
    }

    private synchronized boolean dequeue(Reservation waiter) {
        Activity pipeline = waiter.request.pipeline();
        TreeSet<Reservation> queue = waiting.get(pipeline);
        if (queue == null || !queue.remove(waiter)) {
            return false;
        }
        if (queue.isEmpty()) {
            waiting.remove(pipeline);
        }
        waiter.request.inputs().forEach(input -> ledger.addWaiters(input, -1));
        return true;
    }

    void dispatch() {
        for (Reservation granted = grantNext(); granted != null; granted = grantNext()) {
            granted.onGrant.accept(granted);
        }
    }

    private synchronized @Nullable Reservation grantNext() {
        if (running >= streams || exclusive || stalled > 0) {
            return null;
        }
        for (SortedSet<Reservation> queue : inTurn()) {
            Reservation waiter = queue.first();
            Request request = waiter.request;
            long need = request.bytes() + bytesToRestore(request);
            long overLimit = used() + need - limit;
            long overShare = used() - ledger.idleCachedBytes() + need - ceiling(request);
            if (request.source() && runningSources >= mostSources) {
                continue;
            }
            if (request.alone()) {
                return running == 0 ? grant(waiter, need, Long.MAX_VALUE, 0) : null;
            }
            if (overLimit <= 0 && overShare <= 0) {
                return grant(waiter, need, 0, 0);
            }
            long toSpill = overLimit - ledger.leavingBytes();
            if (overShare <= 0 && toSpill > 0 && toSpill <= ledger.unwantedCachedBytes()) {
                return grant(waiter, need, toSpill, 0);
            }
            if (request.source() && request.pipeline().isBusy()) {
                continue;
            }
            long forShare = overShare - ledger.leavingBytes();
            long overHalf = ledger.idleBytes() - limit / 2;
            if (running == 0) {
                return grant(
                        waiter, need, toSpill, request.source() && overShare > 0 ? Math.max(forShare, overHalf) : 0);
            }
            long ordinary = Math.max(forShare, toSpill - ledger.unwantedCachedBytes());
            return ordinary > 0 && ordinary <= overHalf ? grant(waiter, need, toSpill, ordinary) : null;
        }
        return null;
    }

    private Collection<? extends SortedSet<Reservation>> inTurn() {
        if (waiting.size() < 2 || runningOf.isEmpty()) {
            return waiting.values();
        }
        List<TreeSet<Reservation>> queues = new ArrayList<>(waiting.values());
        queues.sort(Comparator.comparingInt(
                queue -> runningOf.getOrDefault(queue.first().request.pipeline(), 0)));
        return queues;
    }

    /** A batch job keeps the sources' share full. Without room above it, a small scan would have to drain and spill that job. */
    private long ceiling(Request request) {
        if (!request.source()) {
            return limit;
        }
        boolean small =
                request.bytes() <= limit / SMALL_PART - request.pipeline().grantedBytes();
        return limit - limit / (small ? 8 : 4);
    }

    /** A pinned table is on the device, or the step that pinned it has reserved its room. */
    private static long bytesToRestore(Request request) {
        return request.inputs().stream()
                .filter(input -> input.pins == 0 && (!input.resident || input.leaving))
                .mapToLong(TableCell::bytes)
                .sum();
    }

    private Reservation grant(Reservation waiter, long need, long toSpill, long ordinaryToSpill) {
        Request request = waiter.request;
        dequeue(waiter);
        TreeSet<Reservation> rest = waiting.remove(request.pipeline());
        if (rest != null) {
            waiting.put(request.pipeline(), rest);
        }
        request.inputs().forEach(ledger::pin);
        waiter.victims = ledger.chooseVictims(toSpill, ordinaryToSpill);
        waiter.bytes = Math.min(need, limit);
        reserved += waiter.bytes;
        running++;
        runningOf.merge(request.pipeline(), 1, Integer::sum);
        request.pipeline().granted(waiter.bytes);
        runningSources += request.source() ? 1 : 0;
        exclusive = request.alone();
        request.pipeline().enter();
        return waiter;
    }

    void release(Reservation grant) {
        synchronized (this) {
            grant.request.inputs().forEach(input -> ledger.change(input, () -> input.pins--));
            reserved -= grant.bytes;
            running--;
            runningOf.computeIfPresent(grant.request.pipeline(), (pipeline, steps) -> steps == 1 ? null : steps - 1);
            runningSources -= grant.request.source() ? 1 : 0;
            exclusive = false;
            finished++;
            notifyAll();
        }
        dispatch();
    }

    /**
     * Called by a step whose allocation has failed. Spills idle tables or, if there are none, waits for another step to
     * end. Returns whether either happened.
     */
    public boolean reclaim(long bytes) {
        List<TableCell> victims;
        synchronized (this) {
            victims = ledger.chooseVictims(Math.max(1, bytes), 0);
        }
        if (victims.isEmpty()) {
            return MAY_WAIT.get() && awaitAnotherStep();
        }
        try {
            TableCell.evictAll(victims);
            return true;
        } catch (SpillException e) {
            // The step's next attempt spills again, and reports this.
            return false;
        }
    }

    /** Runs work under a lock that other steps may need. If one of its allocations fails, {@link #reclaim} only spills. */
    static void withoutWaiting(Runnable work) {
        MAY_WAIT.set(false);
        try {
            work.run();
        } finally {
            MAY_WAIT.remove();
        }
    }

    /** Returns whether a step has ended. */
    boolean awaitAnotherStep() {
        boolean ended = stall();
        // Nothing was granted during the wait, and a caller on a borrowed stream has no release that would catch up.
        dispatch();
        return ended;
    }

    /** The last step that is not waiting here fails instead, which frees its memory for the others. */
    private synchronized boolean stall() {
        long seen = finished;
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(RECLAIM_WAIT_MILLIS);
        stalled++;
        try {
            while (finished == seen && running > stalled && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            stalled--;
        }
        return finished != seen;
    }

    /** Takes one stream out of use for steps, unless it is the last. */
    public synchronized boolean tryWithdrawStream() {
        if (streams == 1) {
            return false;
        }
        streams--;
        return true;
    }

    public void returnStream() {
        synchronized (this) {
            streams++;
        }
        dispatch();
    }

    /** Books a new table. One on the device takes its bytes out of the step's reservation. */
    synchronized void added(TableCell cell, @Nullable Reservation step) {
        ledger.add(cell, step != null);
        if (step != null) {
            spend(step, cell);
        }
    }

    synchronized void restored(TableCell cell, Reservation step) {
        ledger.change(cell, () -> cell.resident = true);
        spend(step, cell);
    }

    private void spend(Reservation step, TableCell cell) {
        if (cell.owner == null) {
            cell.owner = step.request.pipeline().trace();
        }
        long covered = Math.min(step.bytes, cell.bytes());
        step.bytes -= covered;
        reserved -= covered;
    }

    synchronized void markCached(TableCell cell) {
        ledger.markCached(cell);
    }

    synchronized boolean wasRead(TableCell cell) {
        return cell.reads.any();
    }

    synchronized boolean isPinned(TableCell cell) {
        return cell.pins > 0;
    }

    synchronized void evictionEnded(TableCell cell, boolean left) {
        ledger.change(cell, () -> {
            cell.leaving = false;
            cell.resident = !left;
        });
    }

    void removed(TableCell cell) {
        synchronized (this) {
            ledger.remove(cell);
        }
        dispatch();
    }
}
