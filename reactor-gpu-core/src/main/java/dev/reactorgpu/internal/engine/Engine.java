package dev.reactorgpu.internal.engine;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.memory.MemorySemaphore;
import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.memory.Tiers;
import dev.reactorgpu.internal.observe.Monitor;
import dev.reactorgpu.internal.spill.HostBudget;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.stream.StreamPool;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The resources behind a context. They are freed when it is closed and its last table, step and stream are too. */
public final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
    private static final long BATCHES_IN_BUDGET = 24;
    private static final long LARGEST_BATCH = 256 * Sizes.MIB;
    private static final long LARGEST_CPU_BATCH = 16 * Sizes.MIB;

    private final Tiers tiers;
    private final BufferAllocator hostAllocator;
    private final StreamPool streamPool;
    private final int streams;
    private final HostBudget readBudget;
    private final HostBudget writeBudget;
    private final DeviceHealth health;
    private final Monitor monitor = new Monitor();
    private final ShutdownSignal shutdown = new ShutdownSignal();
    private final SharedTables sharedTables = new SharedTables();
    private final Caches caches = new Caches();
    private final AtomicInteger holds = new AtomicInteger(1);
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean freed;

    /** Takes ownership of the backend. */
    public Engine(Backend backend, Settings settings) {
        Counters counters = new Counters();
        hostAllocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE);
        health = new DeviceHealth(backend);
        streams = settings.streams();
        streamPool = new StreamPool(streams);
        readBudget = new HostBudget(settings.transferBytes());
        writeBudget = new HostBudget(settings.transferBytes());
        MemorySemaphore semaphore = new MemorySemaphore(backend.capacity(), streams);
        SpillStore store = new SpillStore(
                hostAllocator,
                this::transferBuffer,
                settings.spillBytes(),
                settings.spillFolder(),
                settings.diskLimit(),
                counters);
        tiers = new Tiers(backend, semaphore, store, counters, this::hold);
        backend.onAllocationFailure(semaphore::reclaim);
    }

    public Tiers tiers() {
        return tiers;
    }

    public Backend backend() {
        return tiers.backend();
    }

    public MemorySemaphore semaphore() {
        return tiers.semaphore();
    }

    public Counters counters() {
        return tiers.counters();
    }

    public BufferAllocator hostAllocator() {
        return hostAllocator;
    }

    public ArrowBuf transferBuffer(long bytes) {
        return backend().transferBuffer(bytes, hostAllocator);
    }

    public StreamPool streamPool() {
        return streamPool;
    }

    public int streams() {
        return streams;
    }

    public HostBudget readBudget() {
        return readBudget;
    }

    public HostBudget writeBudget() {
        return writeBudget;
    }

    /** The size that a source aims at for each table. */
    public long batchBytes() {
        long largest = backend().isGpu() ? LARGEST_BATCH : LARGEST_CPU_BATCH;
        return Sizes.clamp(semaphore().limit() / BATCHES_IN_BUDGET, 1, largest);
    }

    /** How many tables a source may have on the device before they are taken. They fill a third of the budget at most. */
    public long batchesAhead() {
        return Math.max(1, semaphore().limit() / 3 / batchBytes());
    }

    /** Takes ownership of a host table, and gives a handle on it. */
    public TableHandle adopt(HostTable table, Schema schema, String origin) {
        return new TableHandle(this, TableCell.onHost(tiers, table, schema, origin));
    }

    /** The same for a table that is made in the memory that it is given, which is the fastest to go to the device. */
    public TableHandle adoptForTransfer(
            Function<LongFunction<ArrowBuf>, HostTable> table, Schema schema, String origin) {
        return new TableHandle(this, TableCell.inTransferMemory(tiers, table, schema, origin));
    }

    /** Keeps the resources alive until the result is closed. */
    public Resource hold() {
        if (holds.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw closedFailure();
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                release();
            }
        };
    }

    /** Whether nothing but the context itself holds the resources. */
    public boolean isIdle() {
        return holds.get() <= (closed.get() ? 0 : 1);
    }

    /** Whether nothing but the context and the rows of its caches holds the resources. */
    public boolean isIdleApartFromCaches() {
        Set<TableCell> cached = caches.cells();
        // Each table has one hold. A refresh between the two looks would spoil the count.
        return holds.get() - cached.size() <= (closed.get() ? 0 : 1) && cached.equals(caches.cells());
    }

    public boolean isClosed() {
        return closed.get();
    }

    public boolean isFreed() {
        return freed;
    }

    public SharedTables sharedTables() {
        return sharedTables;
    }

    public Caches caches() {
        return caches;
    }

    public Monitor monitor() {
        return monitor;
    }

    public ShutdownSignal shutdown() {
        return shutdown;
    }

    public DeviceHealth health() {
        return health;
    }

    public boolean isUsable() {
        return !closed.get() && !health.isLost();
    }

    /** Throws unless the context {@link #isUsable}. */
    public void requireOpen() {
        health.requireAlive();
        if (closed.get()) {
            throw closedFailure();
        }
    }

    private static GpuException closedFailure() {
        return new GpuException("The GpuContext is closed.");
    }

    public void close() {
        if (!closed.getAndSet(true)) {
            try {
                caches.close();
            } finally {
                release();
            }
        }
    }

    private void release() {
        if (holds.decrementAndGet() == 0) {
            Threads.whereBlockingIsAllowed(this::free);
        }
    }

    private void free() {
        try {
            Owned.closeAll(List.of(streamPool, hostAllocator, backend()));
        } catch (RuntimeException e) {
            LOG.error("A context could not free all of its memory.", e);
        }
        freed = true;
    }
}
