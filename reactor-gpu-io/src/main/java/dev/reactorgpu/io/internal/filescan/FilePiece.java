package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Resource;
import org.apache.arrow.memory.BufferAllocator;

/** Whole records of one file in host memory, which can be decoded apart from all others. Decoding leaves it unchanged. */
public interface FilePiece extends Resource {
    /** The host memory that it holds. */
    long bytes();

    /** The wanted columns. A bad record is a {@link RecordException}. */
    HostTable decodeOnHost(BufferAllocator allocator);

    /** The device bytes that {@link #decodeOnDevice} expects to allocate, or 0 if only the host decodes this format. */
    default long deviceBytes() {
        return 0;
    }

    /** Gives what {@link #decodeOnHost} would, or refuses. It is only called on the GPU backend, and may be called again. */
    default DeviceDecoding decodeOnDevice(StepContext step) {
        throw new UnsupportedOperationException("Only the host decodes this format");
    }
}
