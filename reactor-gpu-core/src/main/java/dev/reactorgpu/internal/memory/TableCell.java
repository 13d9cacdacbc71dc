package dev.reactorgpu.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.observe.PipelineTrace;
import dev.reactorgpu.internal.spill.CachedCopy;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.spill.Spilled;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The data of a table, wherever it is just now, shared by all its handles.
 *
 * <p>The cell's own lock is held while the data moves. It is taken before the semaphore's, never after it.
 */
public final class TableCell {
    private final Tiers tiers;
    private final Schema schema;
    private final int rows;
    private final long bytes;
    private final String origin;
    private final Resource context;
    private final AtomicInteger references = new AtomicInteger(1);

    private volatile @Nullable Batch batch;
    private @Nullable Spilled spilled;
    /** A cached table has this instead of {@link #spilled}, also while it is on the device. */
    private @Nullable CachedCopy cachedCopy;

    private volatile @Nullable Watcher watcher;

    // Guarded by the semaphore.
    boolean resident;
    boolean leaving;
    boolean cached;
    int pins;
    int waiters;
    final IdleCachedTables.Reads reads = new IdleCachedTables.Reads();

    @Nullable
    PipelineTrace owner;

    /** Hears what becomes of a table's bytes, on any thread. */
    public interface Watcher {
        void spilled(long bytes);

        void freed(long bytes);
    }

    private TableCell(Tiers tiers, Schema schema, int rows, long bytes, String origin) {
        this.tiers = tiers;
        this.schema = schema;
        this.rows = rows;
        this.bytes = bytes;
        this.origin = origin;
        this.context = tiers.keepAlive().get();
    }

    /** Takes ownership of a step's finished output. */
    public static TableCell onDevice(Tiers tiers, Batch batch, Schema schema, String origin, Reservation step) {
        TableCell cell = new TableCell(tiers, schema, batch.rows(), batch.bytes(), origin);
        cell.batch = batch;
        tiers.semaphore().added(cell, step);
        return cell;
    }

    /** Takes ownership of a table that goes to the device when a step first needs it. */
    public static TableCell onHost(Tiers tiers, HostTable table, Schema schema, String origin) {
        return onHost(tiers, table, tiers.spillStore()::store, schema, origin);
    }

    /** The same for a table that is made in the memory that it is given. */
    public static TableCell inTransferMemory(
            Tiers tiers, Function<LongFunction<ArrowBuf>, HostTable> table, Schema schema, String origin) {
        SpillStore store = tiers.spillStore();
        return onHost(tiers, table.apply(store.transferMemory()), store::storeInTransferMemory, schema, origin);
    }

    private static TableCell onHost(
            Tiers tiers, HostTable table, Function<HostTable, Spilled> store, Schema schema, String origin) {
        long bytes = table.bytes();
        Spilled stored = store.apply(table);
        TableCell cell = new TableCell(tiers, schema, table.rows(), bytes, origin);
        cell.spilled = stored;
        tiers.semaphore().added(cell, null);
        return cell;
    }

    /** Sets the table's watcher, and returns false if it has one already. */
    public synchronized boolean watch(Watcher first) {
        if (watcher != null) {
            return false;
        }
        watcher = first;
        return true;
    }

    /**
     * Says that the table will be kept for long and read again and again. From then on it yields its room to other tables, and keeps its
     * copy in host memory or on disk when it is restored. Further calls do nothing.
     */
    public void markCached() {
        Threads.whereBlockingIsAllowed(() -> {
            synchronized (this) {
                if (cachedCopy != null || (batch == null && spilled == null)) {
                    return;
                }
                cachedCopy = tiers.spillStore().cache(spilled);
                spilled = null;
                tiers.semaphore().markCached(this);
            }
            tiers.semaphore().dispatch();
        });
    }

    public Schema schema() {
        return schema;
    }

    public int rows() {
        return rows;
    }

    public long bytes() {
        return bytes;
    }

    public String origin() {
        return origin;
    }

    /** It may change at any moment. */
    public boolean isOnDevice() {
        return batch != null;
    }

    /** The data, for a step that has this table among its inputs. */
    public Batch batch() {
        return requireNonNull(batch, "The table is not an input of the running step");
    }

    /** Copies the data from whichever tier has it. It blocks, but needs no device memory. */
    public synchronized HostTable copyToHost(LongFunction<ArrowBuf> memory) {
        Batch onDevice = batch;
        if (onDevice != null) {
            return tiers.backend().download(onDevice, schema, memory);
        }
        return cachedCopy != null
                ? cachedCopy.copy(memory)
                : requireNonNull(spilled).copy(memory);
    }

    /** Waits for room without the lock, because the step whose end would make that room may need this table too. */
    void restore(Reservation step) {
        while (true) {
            try {
                MemorySemaphore.withoutWaiting(() -> moveToDevice(step));
                return;
            } catch (RuntimeException | OutOfMemoryError e) {
                // Another step may have restored the table and ended before this one began to wait.
                if (!tiers.backend().isOutOfRoom(e) || !(tiers.semaphore().awaitAnotherStep() || isOnDevice())) {
                    throw e;
                }
            }
        }
    }

    private synchronized void moveToDevice(Reservation step) {
        if (spilled != null) {
            batch = spilled.read(table -> tiers.backend().upload(table, schema));
            spilled.close();
            spilled = null;
            tiers.semaphore().restored(this, step);
        } else if (cachedCopy != null && batch == null) {
            batch = cachedCopy.restore(table -> tiers.backend().upload(table, schema));
            tiers.semaphore().restored(this, step);
        }
    }

    /** Spills and releases tables that the semaphore chose. After a failure the rest stay on the device. */
    static void evictAll(List<TableCell> victims) {
        Iterator<TableCell> remaining = victims.iterator();
        try {
            while (remaining.hasNext()) {
                remaining.next().evict(true);
            }
        } finally {
            remaining.forEachRemaining(victim -> victim.evict(false));
        }
    }

    private void evict(boolean proceed) {
        try {
            synchronized (this) {
                try {
                    if (proceed && !tiers.semaphore().isPinned(this)) {
                        moveToHost();
                    }
                } finally {
                    tiers.semaphore().evictionEnded(this, batch == null);
                }
            }
        } finally {
            release();
            tiers.semaphore().dispatch();
        }
    }

    private void moveToHost() {
        if (cachedCopy == null) {
            spilled = tiers.spillStore().storeCopy(this::copyToHost);
        } else {
            cachedCopy.evict(this::copyToHost, tiers.semaphore().wasRead(this));
        }
        batch().close();
        batch = null;
        tiers.counters().add(Counter.SPILLED_BYTES, bytes);
        tell(listener -> listener.spilled(bytes));
    }

    private void tell(Consumer<Watcher> news) {
        Watcher listener = watcher;
        if (listener != null) {
            news.accept(listener);
        }
    }

    /** Takes another reference, unless the last one is gone. */
    public boolean tryRetain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    public void release() {
        if (references.decrementAndGet() == 0) {
            Threads.whereBlockingIsAllowed(this::free);
        }
    }

    private void free() {
        try (context) {
            try {
                Owned.closeAll(takeData());
            } finally {
                tell(listener -> listener.freed(bytes));
                tiers.semaphore().removed(this);
            }
        }
    }

    private synchronized List<Resource> takeData() {
        List<Resource> data = new ArrayList<>();
        if (cachedCopy == null || batch != null) {
            data.add(requireNonNull(batch != null ? batch : spilled));
        }
        if (cachedCopy != null) {
            data.add(cachedCopy);
        }
        batch = null;
        spilled = null;
        cachedCopy = null;
        return data;
    }
}
