package dev.reactorgpu.internal.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostMemoryBuffer;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Copies a kernel's few results to the host through pinned memory, which takes one wait where pageable memory takes three. */
final class SmallDownloads {
    private static final int SLOT_BYTES = 4096;
    private static final int SLOTS = 64;

    /** They last as long as the process. */
    private static final Queue<HostMemoryBuffer> FREE = pinSlots();

    private SmallDownloads() {}

    private static Queue<HostMemoryBuffer> pinSlots() {
        Queue<HostMemoryBuffer> slots = new ConcurrentLinkedQueue<>();
        HostMemoryBuffer memory = HostMemoryBuffer.allocate((SLOTS + 2L) * SLOT_BYTES, false);
        memory.noWarnLeakExpected();
        // Whole pages, since the driver refuses to pin a page twice.
        long skipped = Sizes.roundUp(memory.getAddress(), SLOT_BYTES) - memory.getAddress();
        if (CudaDriver.pin(memory.getAddress() + skipped, (long) SLOTS * SLOT_BYTES)) {
            for (long slot = 0; slot < SLOTS; slot++) {
                slots.add(memory.slice(skipped + slot * SLOT_BYTES, SLOT_BYTES));
            }
        }
        return slots;
    }

    /** Lends the reader a buffer that begins with the bytes. It waits for the stream. */
    static void read(BaseDeviceMemoryBuffer device, long from, long bytes, Consumer<HostMemoryBuffer> reader) {
        HostMemoryBuffer slot = bytes <= SLOT_BYTES ? FREE.poll() : null;
        if (slot == null) {
            // A copy to pageable memory would wait for the stream too, but with a lock that all streams need.
            Cuda.DEFAULT_STREAM.sync();
        }
        HostMemoryBuffer host = slot != null ? slot : HostMemoryBuffer.allocate(bytes, false);
        Resource giveBack = slot != null ? () -> FREE.add(host) : host::close;
        try (giveBack) {
            host.copyFromMemoryBuffer(0, device, from, bytes, Cuda.DEFAULT_STREAM);
            reader.accept(host);
        }
    }
}
