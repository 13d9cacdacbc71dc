package dev.reactorgpu.internal.spill;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * What host memory and the disk have of a cached table. It outlasts a restore, so the table's next eviction copies nothing.
 *
 * <p>The table's owner makes one call at a time. Any thread that needs room may move or drop the data between those calls, and never
 * waits for one.
 */
public final class CachedCopy implements Resource {
    private final SpillStore store;
    private final CachedCopies all;
    /** Not reentrant: an upload that lacks room spills other tables on its thread, and those must not displace what it reads. */
    private final Semaphore lock = new Semaphore(1);

    // Written under the lock.
    private volatile HostTier.@Nullable Table inMemory;
    private volatile @Nullable Spilled onDisk;
    private volatile boolean onDevice;

    CachedCopy(SpillStore store, CachedCopies all, @Nullable Spilled data) {
        this.store = store;
        this.all = all;
        onDevice = data == null;
        if (data != null) {
            take(data);
        }
    }

    /** Lends the table to {@code upload}. Once that has returned, the data here may be dropped. */
    public <T> T restore(Function<HostTable, T> upload) {
        return locked(() -> {
            promote();
            T uploaded = fastest().read(upload);
            onDevice = true;
            all.countRestore(this, fastest().bytes());
            return uploaded;
        });
    }

    /**
     * Makes sure that the table can leave the device. It is downloaded only if there is no copy.
     *
     * @param wasRead whether any step has used the table since it was cached
     */
    public void evict(Function<LongFunction<ArrowBuf>, HostTable> download, boolean wasRead) {
        lock.acquireUninterruptibly();
        try {
            if (inMemory == null && onDisk == null) {
                if (wasRead) {
                    all.countAsRead(this);
                }
                take(store.storeCopy(download, all.heat(this)));
            }
            onDevice = false;
        } finally {
            lock.release();
        }
    }

    /** Copies a table that is not on the device. */
    public HostTable copy(LongFunction<ArrowBuf> memory) {
        return locked(() -> fastest().copy(memory));
    }

    /** The bytes that it takes in the tier. */
    long bytesIn(HostTier tier) {
        HostTier.Table table = inMemory;
        return table != null && table.tier().equals(tier) ? table.bytes() : 0;
    }

    /** Whether it can leave host memory without being written anywhere. */
    boolean isRedundant() {
        return onDevice || onDisk != null;
    }

    /** Leaves the tier, unless it is in use. If the disk refuses it, it stays and this throws. */
    void tryDemote(HostTier from) {
        ifUnused(() -> {
            HostTier.Table table = inMemory;
            if (table == null || !table.tier().equals(from)) {
                return false;
            }
            if (onDevice || !from.equals(store.pinned()) || !moveTo(store.pageable(), all.heat(this))) {
                if (!isRedundant()) {
                    onDisk = store.writeToDisk(table.table());
                }
                inMemory = null;
                table.close();
            }
            return true;
        });
    }

    /** Keeps the table in its fastest place only, unless it is in use. Returns whether that freed anything. */
    boolean tryDropRedundant() {
        return ifUnused(() -> drop(onDevice, onDevice || inMemory != null));
    }

    private void promote() {
        double heat = Math.max(all.heat(this), CachedCopies.BARELY_READ);
        HostTier.Table table = inMemory;
        if (table == null) {
            var unused = moveTo(store.pinned(), heat) || moveTo(store.pageable(), heat);
        } else if (!table.tier().equals(store.pinned())) {
            moveTo(store.pinned(), heat);
        }
    }

    /** What is on disk stays there, so that no table is written twice. */
    private boolean moveTo(HostTier tier, double heat) {
        Spilled source = fastest();
        Resource claim = all.claim(tier, source.bytes(), heat);
        if (claim == null) {
            return false;
        }
        HostTier.Table moved = tier.holdCopy(source::copy, claim);
        HostTier.Table before = inMemory;
        inMemory = moved;
        if (before != null) {
            before.close();
        }
        return true;
    }

    private void take(Spilled data) {
        if (data instanceof HostTier.Table table) {
            inMemory = table;
        } else {
            onDisk = data;
        }
    }

    private Spilled fastest() {
        HostTier.Table table = inMemory;
        return table != null ? table : requireNonNull(onDisk);
    }

    private boolean drop(boolean memory, boolean disk) {
        List<Spilled> dropped = new ArrayList<>();
        if (memory && inMemory != null) {
            dropped.add(inMemory);
            inMemory = null;
        }
        if (disk && onDisk != null) {
            dropped.add(onDisk);
            onDisk = null;
        }
        Owned.closeAll(dropped);
        return !dropped.isEmpty();
    }

    private <T> T locked(Supplier<T> work) {
        lock.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            lock.release();
        }
    }

    private boolean ifUnused(BooleanSupplier work) {
        if (!lock.tryAcquire()) {
            return false;
        }
        try {
            return work.getAsBoolean();
        } finally {
            lock.release();
        }
    }

    @Override
    public void close() {
        locked(() -> {
            all.remove(this);
            return drop(true, true);
        });
    }
}
