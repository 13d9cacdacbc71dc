package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** A format of rows in UTF-8. A chunk ends with its table at the latest, so no row waits for a later one. */
abstract class TextEncoder implements TableEncoder {
    private static final String STAGE = "Encoding a table";

    abstract RowWriter rows(Schema schema);

    @Override
    public final Flux<byte[]> encode(GpuTable table) {
        return Flux.using(
                        () -> Failures.guarded(STAGE, () -> new Chunks(rows(table.schema()), table)),
                        chunks -> Flux.<byte[]>generate(sink -> sink.next(Failures.guarded(STAGE, chunks::next)))
                                .takeWhile(chunk -> chunk.length > 0),
                        Chunks::close)
                .subscribeOn(Threads.signals());
    }

    /** A table on the host. A cancel can close it from another thread in the middle of a chunk, hence the lock. */
    private static final class Chunks implements Resource {
        private final Owned owned = new Owned();
        private final TextBuffer text = new TextBuffer(true);
        private final RowWriter writer;
        private final HostTable table;
        private int row;

        Chunks(RowWriter writer, GpuTable source) {
            this.writer = writer;
            try (TableHandle handle = Internals.claim(source);
                    Owned guard = new Owned()) {
                guard.add(owned);
                BufferAllocator allocator = owned.add(Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE));
                table = guard.handOver(owned.add(handle.copyToHost(allocator::buffer)));
            }
        }

        /** Empty after the last row. */
        synchronized byte[] next() {
            while (row < table.rows() && text.size() < CHUNK_BYTES) {
                writer.write(table.columns(), row++, text);
            }
            return text.cut(0);
        }

        @Override
        public synchronized void close() {
            row = table.rows();
            owned.close();
        }
    }
}
