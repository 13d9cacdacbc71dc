package dev.reactorgpu.io.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Makes tables of the messages of one Arrow stream. It blocks. */
final class ArrowDecoder {
    private final GpuContext gpu;
    private @Nullable Schema schema;

    ArrowDecoder(GpuContext gpu) {
        this.gpu = gpu;
    }

    /** Returns a table, which the caller owns, or null for the schema. */
    @Nullable
    GpuTable decode(ArrowFramer.Frame frame) {
        if (schema == null) {
            schema = blamingTheSender(() -> readSchema(frame.header()));
            return null;
        }
        try (Owned owned = new Owned()) {
            return gpu.fromArrow(blamingTheSender(() -> readBatch(frame, owned)));
        }
    }

    /** Carries the schema of a stream without batches. */
    GpuTable emptyTable() {
        if (schema == null) {
            throw new ArrowStreamException("The Arrow stream has no schema.");
        }
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator)) {
            return gpu.fromArrow(root);
        }
    }

    private static Schema readSchema(Message header) {
        Schema schema = ArrowChecks.readSchema(header);
        ArrowChecks.checkTypes(schema);
        return schema;
    }

    private VectorSchemaRoot readBatch(ArrowFramer.Frame frame, Owned owned) throws IOException {
        Message header = frame.header();
        if (header.headerType() != MessageHeader.RecordBatch) {
            throw new ArrowStreamException("Only record batches may follow the schema of an Arrow stream.");
        }
        RecordBatch layout = (RecordBatch) header.header(new RecordBatch());
        ArrowChecks.checkBatchHeader(layout, header.bodyLength());

        BufferAllocator allocator = owned.add(Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE));
        ArrowBuf body = owned.add(allocator.buffer(header.bodyLength()));
        frame.body().forEach(body::writeBytes);
        // Arrow releases the body once, and only if it succeeds.
        ArrowRecordBatch batch = owned.add(MessageSerializer.deserializeRecordBatch(layout, body));
        body.getReferenceManager().retain();

        return ArrowChecks.load(requireNonNull(schema), batch, allocator, owned);
    }

    /** Arrow reports damaged input with many kinds of exception. */
    private static <T> T blamingTheSender(Callable<T> reading) {
        try {
            return reading.call();
        } catch (ArrowStreamException e) {
            throw e;
        } catch (GpuException e) {
            throw new ArrowStreamException(String.valueOf(e.getMessage()), e);
        } catch (Exception e) {
            throw new ArrowStreamException("The Arrow stream is damaged: " + e.getMessage(), e);
        }
    }
}
