package dev.reactorgpu.internal.spill;

import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps tables in host memory while its budget lasts, and on disk after that. Thread-safe, and it blocks.
 *
 * <p>Half of the budget is transfer memory, which the device reaches many times faster. Its pool never shrinks, so the two
 * halves cannot lend to each other. The copies of cached tables give way to all other tables.
 */
public final class SpillStore {
    private static final double HOTTEST = Double.POSITIVE_INFINITY;

    private final BufferAllocator allocator;
    private final HostTier ordinary;
    private final HostTier fast;
    private final SpillFile file;
    private final Counters counters;
    private final CachedCopies cached;

    public SpillStore(
            BufferAllocator allocator,
            LongFunction<ArrowBuf> transferMemory,
            long hostLimit,
            Path folder,
            long diskLimit,
            Counters counters) {
        this.allocator = allocator;
        ordinary = new HostTier(new HostBudget(hostLimit / 2), allocator::buffer);
        fast = new HostTier(new HostBudget(hostLimit - hostLimit / 2), transferMemory);
        this.file = new SpillFile(folder, diskLimit);
        this.counters = counters;
        cached = new CachedCopies(hostLimit);
    }

    public BufferAllocator allocator() {
        return allocator;
    }

    public long hostLimit() {
        return ordinary.budget().limit() + fast.budget().limit();
    }

    public long diskBytes() {
        return file.used();
    }

    /** Takes ownership of the table, also when it fails. */
    public Spilled store(HostTable table) {
        return store(table, ordinary, fast, HOTTEST);
    }

    /** Stores the copy that a table makes of itself in the memory that it is given. */
    public Spilled storeCopy(Function<LongFunction<ArrowBuf>, HostTable> copy) {
        return storeCopy(copy, HOTTEST);
    }

    Spilled storeCopy(Function<LongFunction<ArrowBuf>, HostTable> copy, double heat) {
        return store(copy.apply(fast.memory()), fast, ordinary, heat);
    }

    public LongFunction<ArrowBuf> transferMemory() {
        return fast.memory();
    }

    /** As {@link #store}, for a table that was made in {@link #transferMemory}. */
    public Spilled storeInTransferMemory(HostTable table) {
        return store(table, fast, ordinary, HOTTEST);
    }

    /** Takes over what is stored of a table that is cached from now on: nothing, if it is on the device. */
    public CachedCopy cache(@Nullable Spilled stored) {
        CachedCopy copy = new CachedCopy(this, cached, stored);
        cached.add(copy);
        return copy;
    }

    HostTier pinned() {
        return fast;
    }

    HostTier pageable() {
        return ordinary;
    }

    private Spilled store(HostTable table, HostTier own, HostTier other, double heat) {
        try (Owned owned = new Owned()) {
            owned.add(table);
            boolean mayRetry = !cached.isEmpty();
            while (true) {
                try {
                    Spilled stored = place(table, own, other, heat);
                    boolean inPlace =
                            stored instanceof HostTier.Table held && held.tier().equals(own);
                    return inPlace ? owned.handOver(stored) : stored;
                } catch (SpillException e) {
                    // Even if this thread drops nothing, another may just have done so.
                    boolean dropped = cached.dropRedundant();
                    if (!dropped && !mayRetry) {
                        throw e;
                    }
                    mayRetry = dropped;
                }
            }
        }
    }

    /** Takes free room, then that of cached tables that nobody reads, and then that of others, the slower memory first. */
    private Spilled place(HostTable table, HostTier own, HostTier other, double heat) {
        double unread = Math.min(heat, CachedCopies.BARELY_READ);
        for (Room room : List.of(
                new Room(own, 0),
                new Room(other, 0),
                new Room(own, unread),
                new Room(other, unread),
                new Room(ordinary, heat),
                new Room(fast, heat))) {
            Resource claim = cached.claim(room.tier, table.bytes(), room.heat);
            if (claim != null) {
                return room.tier.equals(own) ? own.hold(table, claim) : other.holdCopy(table::copy, claim);
            }
        }
        return writeToDisk(table);
    }

    private record Room(HostTier tier, double heat) {}

    /** Borrows the table. */
    Spilled writeToDisk(HostTable table) {
        Spilled spilled = new OnDisk(table.rows(), table.bytes(), Shape.of(table), file.write(table.views()), this);
        counters.add(Counter.SPILLED_TO_DISK_BYTES, table.bytes());
        return spilled;
    }

    private record OnDisk(int rows, long bytes, List<Shape> shapes, SpillFile.Extent extent, SpillStore store)
            implements Spilled {
        @Override
        public HostTable copy(LongFunction<ArrowBuf> memory) {
            try (Owned owned = new Owned()) {
                HostTable table = owned.add(Shape.allocate(rows, shapes, memory));
                extent.read(table.views());
                store.counters.add(Counter.READ_FROM_SPILL_FILE_BYTES, bytes);
                return owned.handOver(table);
            }
        }

        @Override
        public <T> T read(Function<HostTable, T> reader) {
            try (HostTable table = copy(store.transferMemory())) {
                return reader.apply(table);
            }
        }

        @Override
        public void close() {
            extent.close();
        }
    }
}
