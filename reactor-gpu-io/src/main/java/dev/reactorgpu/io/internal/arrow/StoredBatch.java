package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.ArrowImport;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.value.Malformed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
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
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Some columns of a record batch. The first thread that wants their values decompresses and checks them. Thread-safe. */
final class StoredBatch implements Resource {
    private static final long LARGEST_LZ4_RATIO = 256;
    private static final int LZ4_CHUNK_BYTES = 64 << 10;

    /** In place of a buffer's decompressed size. */
    private static final long NOT_COMPRESSED = -1;

    /** Hears of the bytes that decompression and decoding will give before they are allocated, and throws to refuse them. */
    final LongConsumer growth;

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
    StoredBatch(
            String path,
            RecordBatch layout,
            ArrowBuf body,
            List<Field> fields,
            List<Integer> wanted,
            LongConsumer growth) {
        this.growth = growth;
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
                boolean hasViews = StoredFields.hasViews(part);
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
                    long before = bytes;
                    for (int i = buffer; i < end; i++) {
                        addBuffer(
                                path,
                                body,
                                layout.buffers(i).offset(),
                                layout.buffers(i).length());
                    }
                    growth.accept(
                            Math.max(0, leastBytes(part, layout.nodes(node).length()) - (bytes - before)));
                    if (hasViews) {
                        viewBufferCounts.add((long) extra);
                    }
                }
                node++;
                buffer = end;
            }
        }
        Malformed.unless(
                wanted.size() < fields.size() || (node == layout.nodesLength() && buffer == layout.buffersLength()),
                "a record batch has more columns than the schema");
        growth.accept(wanted.isEmpty() ? rows : 0);
        IpcFile.requireBatchFits(path, bytes);
        body.getReferenceManager().retain();
        owned.add(body);
    }

    private static int count(long claimed) {
        Malformed.unless(claimed >= 0 && claimed < Integer.MAX_VALUE, "a record batch has an impossible length");
        return (int) claimed;
    }

    /** What so many values cost even if their buffers are empty. */
    private static long leastBytes(Field field, long values) {
        return switch (field.getType().getTypeID()) {
            case Null -> values;
            case FixedSizeList -> Integer.BYTES * values;
            default -> Buffers.bitmapBytes(values);
        };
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
        growth.accept(size);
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
                vectors = ArrowChecks.load(columns, batch, growth, allocator, owned);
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
        } else if (codec == CodecType.LZ4_FRAME && stored.getLong(0) != NOT_COMPRESSED) {
            return decompressLz4(stored, owner.add(Buffers.exact(allocator, stored.getLong(0))));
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

    /** Arrow's codec would decompress onto the heap all that the frame holds, whatever size it claims. */
    private static ArrowBuf decompressLz4(ArrowBuf stored, ArrowBuf plain) {
        byte[] frame = new byte[count(stored.capacity() - Long.BYTES)];
        stored.getBytes(Long.BYTES, frame);
        try (InputStream bytes = new FramedLZ4CompressorInputStream(new ByteArrayInputStream(frame))) {
            for (long done = 0; done < plain.capacity(); done += LZ4_CHUNK_BYTES) {
                int wanted = (int) Math.min(LZ4_CHUNK_BYTES, plain.capacity() - done);
                byte[] chunk = bytes.readNBytes(wanted);
                Malformed.unless(chunk.length == wanted, "an LZ4 buffer holds fewer bytes than it claims");
                plain.setBytes(done, chunk);
            }
            Malformed.unless(bytes.read() < 0, "an LZ4 buffer holds more bytes than it claims");
            return plain.writerIndex(plain.capacity());
        } catch (IOException e) {
            throw new Malformed("an LZ4 buffer cannot be decompressed (" + e.getMessage() + ")", e);
        }
    }

    @Override
    public synchronized void close() {
        owned.close();
    }
}
