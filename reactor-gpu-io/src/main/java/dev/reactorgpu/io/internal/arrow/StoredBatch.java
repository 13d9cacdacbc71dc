package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.ArrowImport;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.stream.ArrowChecks;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Some columns of a record batch. The first thread that wants their values decompresses and checks them. Thread-safe. */
final class StoredBatch implements Resource {
    /** Arrow's LZ4 codec allocates a buffer's claimed size on the heap. */
    private static final long LARGEST_LZ4_RATIO = 256;

    private final Owned owned = new Owned();
    private final Schema columns;
    private final Schema normalized;
    private final int rows;
    private final @Nullable CodecType codec;
    private final List<ArrowFieldNode> nodes = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private final List<Long> viewBufferCounts = new ArrayList<>();
    private long bytes;
    private @Nullable VectorSchemaRoot vectors;

    /**
     * Borrows the body.
     *
     * @param fields all of the batch, as {@link StoredFields#physical} gives them
     * @param wanted the positions of some of them, in order
     */
    StoredBatch(String path, RecordBatch layout, ArrowBuf body, List<Field> fields, List<Integer> wanted) {
        columns = new Schema(wanted.stream().map(fields::get).toList());
        normalized = Types.normalize(columns);
        rows = count(layout.length());
        codec = layout.compression() == null
                ? null
                : CodecType.fromCompressionType(layout.compression().codec());
        int node = 0;
        int buffer = 0;
        int view = 0;
        for (int column = 0, next = 0; next < wanted.size(); column++) {
            boolean isWanted = wanted.get(next) == column;
            next += isWanted ? 1 : 0;
            for (Field part : StoredFields.flatten(fields.get(column)).toList()) {
                ArrowType type = part.getType();
                boolean hasViews = type instanceof ArrowType.Utf8View || type instanceof ArrowType.BinaryView;
                int extra = hasViews
                        ? count(layout.variadicBufferCounts(
                                Objects.checkIndex(view++, layout.variadicBufferCountsLength())))
                        : 0;
                int end = Math.addExact(buffer + TypeLayout.getTypeBufferCount(type), extra);
                Malformed.unless(
                        node < layout.nodesLength() && end <= layout.buffersLength(),
                        "a record batch has fewer columns than the schema");
                if (isWanted) {
                    addNode(layout.nodes(node).length(), layout.nodes(node).nullCount());
                    for (int i = buffer; i < end; i++) {
                        addBuffer(
                                path,
                                body,
                                layout.buffers(i).offset(),
                                layout.buffers(i).length());
                    }
                    if (hasViews) {
                        viewBufferCounts.add((long) extra);
                    }
                }
                node++;
                buffer = end;
            }
        }
        IpcFile.requireBatchFits(path, bytes);
        body.getReferenceManager().retain();
        owned.add(body);
    }

    private static int count(long claimed) {
        Malformed.unless(claimed >= 0 && claimed < Integer.MAX_VALUE, "a record batch has an impossible length");
        return (int) claimed;
    }

    /** Booleans and nulls take a byte each in a table. */
    private void addNode(long length, long nulls) {
        nodes.add(new ArrowFieldNode(count(length), count(nulls)));
        bytes += length;
    }

    private void addBuffer(String path, ArrowBuf body, long offset, long length) {
        Malformed.unless(
                offset >= 0 && length >= 0 && offset <= body.capacity() - length,
                "the buffers of a record batch do not fit in its body");
        ArrowBuf stored = body.slice(offset, length);
        long size = codec == null || length == 0 ? length : Math.max(length, stored.getLong(0));
        Malformed.unless(
                codec != CodecType.LZ4_FRAME || size <= LARGEST_LZ4_RATIO * length,
                "a buffer claims more bytes than it can hold");
        IpcFile.requireBatchFits(path, size);
        buffers.add(stored);
        bytes += size;
    }

    int rows() {
        return rows;
    }

    /** About the size of the columns once they are decompressed. */
    long bytes() {
        return bytes;
    }

    /** Copies rows of one of the wanted columns. */
    HostColumn copy(int column, int from, int to, BufferAllocator allocator) {
        return ArrowImport.copy(
                vectors(allocator).getVector(column), normalized.getFields().get(column), from, to, allocator);
    }

    private synchronized VectorSchemaRoot vectors(BufferAllocator allocator) {
        if (vectors == null) {
            try (Owned temporary = new Owned()) {
                List<ArrowBuf> plain = buffers.stream()
                        .map(buffer -> decompress(buffer, allocator, temporary))
                        .toList();
                ArrowRecordBatch batch = temporary.add(new ArrowRecordBatch(
                        rows, nodes, plain, NoCompressionCodec.DEFAULT_BODY_COMPRESSION, viewBufferCounts, false));
                vectors = ArrowChecks.load(columns, batch, allocator, owned);
            }
        }
        return vectors;
    }

    /** Arrow's loader could do this, but leaks the earlier buffers when one is damaged. */
    private ArrowBuf decompress(ArrowBuf stored, BufferAllocator allocator, Owned owner) {
        if (codec == null || stored.capacity() == 0) {
            return stored;
        } else if (stored.getLong(0) == 0) {
            return allocator.getEmpty();
        }
        // The codec takes a reference over, but only if it succeeds.
        stored.getReferenceManager().retain();
        try (Owned guard = new Owned()) {
            guard.add(stored);
            ArrowBuf plain = owner.add(guard.handOver(
                    CommonsCompressionFactory.INSTANCE.createCodec(codec).decompress(allocator, stored)));
            return plain.slice(0, plain.writerIndex());
        }
    }

    @Override
    public synchronized void close() {
        owned.close();
    }
}
