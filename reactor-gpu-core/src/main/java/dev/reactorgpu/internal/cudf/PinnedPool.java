package dev.reactorgpu.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostMemoryBuffer;
import com.sun.jna.NativeLibrary;
import dev.reactorgpu.internal.util.FreeList;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.jspecify.annotations.Nullable;

/**
 * Pinned host memory, in slabs that are made when first needed and then kept.
 *
 * <p>The driver pins under a global lock, and slowly if it must also fault the pages in. So the asking thread touches a
 * new slab first, with huge pages where the kernel allows them. Past the limit, a request gets pageable memory.
 */
public final class PinnedPool {
    private static final long SMALL_SLAB = 64 * Sizes.MIB;
    private static final long SLAB_STEP = 16 * Sizes.MIB;
    private static final long PAGE = 4096;
    private static final int MADV_HUGEPAGE = 14;

    private final long limit;
    private final TreeMap<Long, Slab> slabsByAddress = new TreeMap<>();
    private long pinnedBytes;

    /** A position in a buffer that JCudf accepts. */
    public record Place(HostMemoryBuffer buffer, long offset) {}

    /** A pooled slab counts against the limit and is kept. It is pinned, unless the driver refused. */
    private record Slab(HostMemoryBuffer memory, FreeList free, boolean pooled, boolean pinned) {
        long size() {
            return memory.getLength();
        }
    }

    private record Extent(Slab slab, long start) {}

    PinnedPool(long limit) {
        this.limit = limit;
    }

    ArrowBuf allocate(long bytes, BufferAllocator account) {
        long length = Sizes.roundUp(Math.max(bytes, 1), 256);
        Extent extent = find(length);
        return account.wrapForeignAllocation(
                new ForeignAllocation(bytes, extent.slab().memory().getAddress() + extent.start()) {
                    @Override
                    protected void release0() {
                        free(extent, length);
                    }
                });
    }

    /** Finds a buffer that came from this pool. */
    public synchronized Place locate(ArrowBuf buffer) {
        Map.Entry<Long, Slab> slab = requireNonNull(slabsByAddress.floorEntry(buffer.memoryAddress()));
        return new Place(slab.getValue().memory(), buffer.memoryAddress() - slab.getKey());
    }

    /** Pinning and unpinning stall every stream, so slabs are given up only when nothing else helps. */
    private Extent find(long length) {
        // Small requests prefer small slabs, where they cannot block a large one.
        Extent extent = reuse(length, Math.max(SMALL_SLAB, 4 * length));
        if (extent != null) {
            return extent;
        }
        long slabSize = Math.max(Math.min(SMALL_SLAB, limit / 4), Sizes.roundUp(length, SLAB_STEP));
        if (claim(slabSize)) {
            return grow(length, slabSize, true);
        }
        extent = reuse(length, Long.MAX_VALUE);
        if (extent != null) {
            return extent;
        }
        trim(slabSize);
        return claim(slabSize) ? grow(length, slabSize, true) : grow(length, length, false);
    }

    private synchronized @Nullable Extent reuse(long length, long largestSlab) {
        for (Slab slab : slabsByAddress.values()) {
            long start =
                    slab.pooled() && slab.size() <= largestSlab ? slab.free().take(length) : -1;
            if (start >= 0) {
                return new Extent(slab, start);
            }
        }
        return null;
    }

    private Extent grow(long length, long size, boolean pooled) {
        HostMemoryBuffer memory = HostMemoryBuffer.allocate(size, false);
        memory.noWarnLeakExpected();
        long firstPage = Sizes.roundUp(memory.getAddress(), PAGE);
        if (size >= SLAB_STEP) {
            NativeLibrary.getProcess()
                    .getFunction("madvise")
                    .invokeInt(new Object[] {firstPage, size - PAGE, MADV_HUGEPAGE});
        }
        Slab slab = new Slab(memory, new FreeList(size), pooled, pooled && pin(memory));
        Extent extent = new Extent(slab, slab.free().take(length));
        synchronized (this) {
            slabsByAddress.put(memory.getAddress(), slab);
        }
        return extent;
    }

    private static boolean pin(HostMemoryBuffer memory) {
        for (long at = 0; at < memory.getLength(); at += PAGE) {
            memory.setByte(at, (byte) 0);
        }
        Cuda.freeZero();
        return CudaDriver.pin(memory.getAddress(), memory.getLength());
    }

    private synchronized boolean claim(long bytes) {
        if (pinnedBytes + bytes > limit) {
            return false;
        }
        pinnedBytes += bytes;
        return true;
    }

    private void free(Extent extent, long length) {
        Slab slab = extent.slab();
        synchronized (this) {
            slab.free().giveBack(extent.start(), length);
            if (slab.pooled()) {
                return;
            }
            slabsByAddress.remove(slab.memory().getAddress());
        }
        slab.memory().close();
    }

    /** Frees slabs that nobody uses, until they add up to this many bytes. */
    void trim(long bytes) {
        List<Slab> unused = new ArrayList<>();
        synchronized (this) {
            long freed = 0;
            for (Iterator<Slab> slabs = slabsByAddress.values().iterator(); freed < bytes && slabs.hasNext(); ) {
                Slab slab = slabs.next();
                if (slab.free().used() == 0) {
                    slabs.remove();
                    unused.add(slab);
                    freed += slab.size();
                }
            }
            pinnedBytes -= freed;
        }
        for (Slab slab : unused) {
            if (slab.pinned()) {
                Cuda.freeZero();
                CudaDriver.unpin(slab.memory().getAddress());
            }
            slab.memory().close();
        }
    }

    synchronized long pinnedBytes() {
        return pinnedBytes;
    }
}
