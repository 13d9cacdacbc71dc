package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.BodyTables;
import reactor.core.publisher.Flux;

/** Reads a body in either of Arrow's IPC formats without blocking. */
public final class ArrowStreams {
    private ArrowStreams() {}

    /** Gives a table for each record batch, by the rules of {@link BodyTables#decode}. */
    public static Flux<GpuTable> decode(GpuContext gpu, Flux<byte[]> chunks, BodyOptions options) {
        return BodyTables.decode(
                gpu,
                chunks,
                () -> new ArrowFramer(options.batchLimit()),
                allocator -> new ArrowDecoder(options, allocator));
    }
}
