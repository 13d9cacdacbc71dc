package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;

/** An Arrow IPC stream with one record batch for each table. */
public final class ArrowEncoder implements TableEncoder {
    /** Some messages. */
    public interface Content {
        void writeTo(WriteChannel channel) throws IOException;
    }

    @Override
    public byte[] start(Schema schema) {
        return bytes(channel -> MessageSerializer.serialize(channel, schema));
    }

    @Override
    public Flux<byte[]> encode(GpuTable table) {
        return Flux.using(
                        () -> Failures.guarded("Encoding a table", () -> new Chunks(table)),
                        chunks -> Flux.generate(chunks::next),
                        Chunks::close)
                .cast(byte[].class)
                .subscribeOn(Threads.signals());
    }

    @Override
    public byte[] end() {
        return bytes(channel -> ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT));
    }

    public static byte[] bytes(Content content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            content.writeTo(new WriteChannel(Channels.newChannel(bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * A serialised batch, as views of the table's copy on the host. So the heap holds only the chunks that were asked
     * for. A cancel can close it from another thread in the middle of a chunk, hence the lock.
     */
    private static final class Chunks implements WritableByteChannel {
        private final Owned owned = new Owned();
        private final Queue<ByteBuffer> buffers = new ArrayDeque<>();
        private long remaining;
        private boolean open = true;

        Chunks(GpuTable table) {
            try (table;
                    Owned guard = new Owned()) {
                guard.add(owned);
                BufferAllocator allocator = owned.add(Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE));
                VectorSchemaRoot root = owned.add(table.toArrow(allocator));
                MessageSerializer.serialize(
                        new WriteChannel(this), owned.add(new VectorUnloader(root).getRecordBatch()));
                guard.handOver(this);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Arrow reuses the heap buffers that hold its framing, so those are copied. */
        @Override
        public synchronized int write(ByteBuffer source) {
            int length = source.remaining();
            buffers.add(
                    source.isDirect()
                            ? source.slice()
                            : ByteBuffer.allocate(length).put(source).flip());
            source.position(source.limit());
            remaining += length;
            return length;
        }

        void next(SynchronousSink<Object> sink) {
            byte[] chunk = take();
            if (chunk.length == 0) {
                sink.complete();
            } else {
                sink.next(chunk);
            }
        }

        private synchronized byte[] take() {
            byte[] chunk = new byte[open ? (int) Math.min(CHUNK_BYTES, remaining) : 0];
            for (int filled = 0; filled < chunk.length; ) {
                ByteBuffer buffer = buffers.element();
                int count = Math.min(buffer.remaining(), chunk.length - filled);
                buffer.get(chunk, filled, count);
                filled += count;
                if (!buffer.hasRemaining()) {
                    buffers.remove();
                }
            }
            remaining -= chunk.length;
            return chunk;
        }

        @Override
        public synchronized boolean isOpen() {
            return open;
        }

        @Override
        public synchronized void close() {
            open = false;
            owned.close();
        }
    }
}
