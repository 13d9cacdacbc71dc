package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.BodyTables;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.text.TextReader;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Flux;

/** Reads a body of JSON lines without blocking, by the rules of {@link BodyTables#decode}. The first block is the sample for inference. */
public final class JsonStreams {
    private static final SizeLimit LONGEST_LINE = new SizeLimit("the limit for a line", TextReader.LONGEST_RECORD);
    private static final int BLOCK_BYTES = 4 << 20;

    /** A server's chunks have about 8 KiB, and four times as many as this are fetched ahead. */
    private static final int CHUNKS_IN_BLOCK = 128;

    private static final Duration LONGEST_WAIT = Duration.ofMillis(100);

    private JsonStreams() {}

    /** For a body that is sure to end. Its blocks are large, and do not depend on the network's timing. */
    public static Flux<GpuTable> decode(GpuContext gpu, Flux<byte[]> chunks, BodyOptions options) {
        return decode(gpu, chunks, options, BLOCK_BYTES);
    }

    /** For a body that may be slow or endless. A whole line waits only briefly for others. */
    public static Flux<GpuTable> decodePromptly(GpuContext gpu, Flux<byte[]> chunks, BodyOptions options) {
        return decode(
                gpu, chunks.bufferTimeout(CHUNKS_IN_BLOCK, LONGEST_WAIT, true).map(JsonStreams::join), options, 1);
    }

    private static Flux<GpuTable> decode(GpuContext gpu, Flux<byte[]> chunks, BodyOptions options, int blockBytes) {
        SizeLimit line = options.batchLimit().bytes() < LONGEST_LINE.bytes() ? options.batchLimit() : LONGEST_LINE;
        return BodyTables.decode(
                gpu, chunks, () -> new LineFramer(blockBytes, line), allocator -> new JsonDecoder(options, allocator));
    }

    private static byte[] join(List<byte[]> chunks) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        chunks.forEach(all::writeBytes);
        return all.toByteArray();
    }
}
