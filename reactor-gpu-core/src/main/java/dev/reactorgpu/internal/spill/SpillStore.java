package dev.reactorgpu.internal.spill;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Shape;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Keeps tables in host memory while its budget lasts, and on disk after that. Thread-safe, and it blocks.
 *
 * <p>Half of the budget is transfer memory, which the device reaches many times faster. Its pool never shrinks, so the two
 * halves cannot lend to each other.
 */
public final class SpillStore {
    private final BufferAllocator allocator;
    private final Half ordinary;
    private final Half fast;
    private final SpillFile file;
    private final Counters counters;

    private record Half(HostBudget budget, LongFunction<ArrowBuf> memory) {}

    public SpillStore(
            BufferAllocator allocator,
            LongFunction<ArrowBuf> transferMemory,
            long hostLimit,
            Path folder,
            long diskLimit,
            Counters counters) {
        this.allocator = allocator;
        ordinary = new Half(new HostBudget(hostLimit / 2), allocator::buffer);
        fast = new Half(new HostBudget(hostLimit - hostLimit / 2), transferMemory);
        this.file = new SpillFile(folder, diskLimit);
        this.counters = counters;
    }

    public BufferAllocator allocator() {
        return allocator;
    }

    public long hostLimit() {
        return ordinary.budget.limit() + fast.budget.limit();
    }

    public long diskBytes() {
        return file.used();
    }

    /** Takes ownership of the table, also when it fails. */
    public Spilled store(HostTable table) {
        return store(table, ordinary, fast);
    }

    /** Stores the copy that a table makes of itself in the memory that it is given. */
    public Spilled storeCopy(Function<LongFunction<ArrowBuf>, HostTable> copy) {
        return storeInTransferMemory(copy.apply(fast.memory));
    }

    public LongFunction<ArrowBuf> transferMemory() {
        return fast.memory;
    }

    /** As {@link #store}, for a table that was made in {@link #transferMemory}. */
    public Spilled storeInTransferMemory(HostTable table) {
        return store(table, fast, ordinary);
    }

    private Spilled store(HostTable table, Half own, Half other) {
        Resource claim = own.budget.claim(table.bytes(), false);
        if (claim != null) {
            return new InMemory(table, claim);
        }
        try (table;
                Owned owned = new Owned()) {
            claim = other.budget.claim(table.bytes(), false);
            if (claim != null) {
                owned.add(claim);
                return owned.handOver(new InMemory(table.copy(other.memory), claim));
            }
            Spilled spilled = new OnDisk(table.rows(), Shape.of(table), file.write(views(table)), fast.memory);
            counters.add(Counter.SPILLED_TO_DISK_BYTES, table.bytes());
            return spilled;
        }
    }

    private static List<ByteBuffer> views(HostTable table) {
        return table.buffers().stream()
                .flatMap(buffer -> Buffers.views(buffer, 0, buffer.capacity()).stream())
                .toList();
    }

    private record InMemory(HostTable table, Resource claim) implements Spilled {
        @Override
        public HostTable copy(LongFunction<ArrowBuf> memory) {
            return table.copy(memory);
        }

        @Override
        public <T> T read(Function<HostTable, T> reader) {
            return reader.apply(table);
        }

        @Override
        public void close() {
            table.close();
            claim.close();
        }
    }

    private record OnDisk(int rows, List<Shape> shapes, SpillFile.Extent extent, LongFunction<ArrowBuf> transferMemory)
            implements Spilled {
        @Override
        public HostTable copy(LongFunction<ArrowBuf> memory) {
            try (Owned owned = new Owned()) {
                HostTable table = owned.add(Shape.allocate(rows, shapes, memory));
                extent.read(views(table));
                return owned.handOver(table);
            }
        }

        @Override
        public <T> T read(Function<HostTable, T> reader) {
            try (HostTable table = copy(transferMemory)) {
                return reader.apply(table);
            }
        }

        @Override
        public void close() {
            extent.close();
        }
    }
}
