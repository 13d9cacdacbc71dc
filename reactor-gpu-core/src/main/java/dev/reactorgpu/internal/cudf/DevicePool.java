package dev.reactorgpu.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.RmmCudaAsyncMemoryResource;
import ai.rapids.cudf.RmmEventHandler;
import ai.rapids.cudf.RmmException;
import ai.rapids.cudf.RmmLimitingResourceAdaptor;
import ai.rapids.cudf.RmmTrackingResourceAdaptor;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process's one RMM pool and pinned pool. The first context sets their limits, and the last one frees them. */
public final class DevicePool {
    private static final Logger LOG = LoggerFactory.getLogger(DevicePool.class);
    private static final double DEFAULT_SHARE_OF_FREE_MEMORY = 0.8;

    /** An empty array of thresholds crashes RMM's native handler. */
    private static final long[] NEVER = {Long.MAX_VALUE};

    private static @Nullable DevicePool current;

    private final long capacity;
    private final boolean ownsRmm;
    private final PinnedPool pinned;
    private final List<Backend.Reclaimer> reclaimers = new CopyOnWriteArrayList<>();
    private int users;

    private DevicePool(long capacity, long pinnedLimit) {
        this.capacity = capacity;
        pinned = new PinnedPool(pinnedLimit);
        ownsRmm = !Rmm.isInitialized();
        if (ownsRmm) {
            // Rmm.initialize would take the whole budget from the device at once. This pool grows as it is used.
            RmmCudaAsyncMemoryResource memory = new RmmCudaAsyncMemoryResource(Sizes.MIB, keptBytes(capacity));
            Rmm.setCurrentDeviceResource(
                    new RmmTrackingResourceAdaptor<>(new RmmLimitingResourceAdaptor<>(memory, capacity, 256), 256),
                    null,
                    false);
            Rmm.setEventHandler(new FailureHandler());
        }
    }

    /**
     * CUDA's pool has gaps, and grows in steps of many megabytes. What it holds above this size it unmaps at every wait for a
     * stream, only to map it again for the next step.
     */
    private static long keptBytes(long capacity) {
        return capacity + capacity / 2 + 256 * Sizes.MIB;
    }

    static synchronized DevicePool acquire(OptionalLong budget, long pinnedLimit) {
        if (current == null) {
            long free = Rmm.isInitialized() && Rmm.getPoolSize() > 0 ? Rmm.getPoolSize() : Cuda.memGetInfo().free;
            if (budget.orElse(0) > free) {
                throw new GpuException("deviceMemory is " + Sizes.format(budget.getAsLong()) + ", but only "
                        + Sizes.format(free) + " of the GPU is free.");
            }
            current = new DevicePool(budget.orElse((long) (free * DEFAULT_SHARE_OF_FREE_MEMORY)), pinnedLimit);
        } else if (budget.orElse(0) > current.capacity) {
            throw new GpuException("deviceMemory is " + Sizes.format(budget.getAsLong())
                    + ", but an earlier context, or a table of it that is still open, has limited this process to "
                    + Sizes.format(current.capacity) + ". Share one context, or close the earlier one first.");
        }
        current.users++;
        return current;
    }

    /** The pinned pool of the contexts that are open. */
    public static synchronized PinnedPool pinnedPool() {
        return requireNonNull(current).pinned;
    }

    long capacity() {
        return capacity;
    }

    PinnedPool pinned() {
        return pinned;
    }

    List<Backend.Reclaimer> reclaimers() {
        return reclaimers;
    }

    void release() {
        synchronized (DevicePool.class) {
            // An exit frees both pools, and faster than unpinning does.
            if (--users > 0 || Threads.isJvmExiting()) {
                return;
            }
            try {
                if (ownsRmm) {
                    Rmm.shutdown(1, 0, TimeUnit.SECONDS);
                }
                current = null;
            } catch (RmmException e) {
                LOG.warn("The device pool stays, because cuDF objects made outside this library are still open.", e);
            }
            pinned.trim(Long.MAX_VALUE);
        }
    }

    private final class FailureHandler implements RmmEventHandler {
        @Override
        public boolean onAllocFailure(long bytes, int retries) {
            return bytes <= capacity && reclaimers.stream().anyMatch(reclaimer -> reclaimer.reclaim(bytes));
        }

        @Override
        public long[] getAllocThresholds() {
            return NEVER;
        }

        @Override
        public long[] getDeallocThresholds() {
            return NEVER;
        }

        @Override
        public void onAllocThreshold(long total) {}

        @Override
        public void onDeallocThreshold(long total) {}
    }
}
