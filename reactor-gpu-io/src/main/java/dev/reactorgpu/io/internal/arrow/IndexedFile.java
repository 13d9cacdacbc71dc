package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The file format. It is read by its footer, since a dictionary may lie behind the batches that use it. */
final class IndexedFile implements IpcFile {
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length();

    /** Small batches are fetched together, as one request for each would be slow. */
    private static final long READ_AHEAD = 4 * Sizes.MIB;

    private static final int BLOCKS_AHEAD = 1024;

    private final String path;
    private final long size;
    private final Consumer<List<Storage.Range>> reader;
    private final Schema schema;
    private final Queue<ArrowBlock> unread = new ArrayDeque<>();
    private final Queue<Frame> fetched = new ArrayDeque<>();

    /** @param reader fills ranges with the file's bytes */
    IndexedFile(String path, long size, Consumer<List<Storage.Range>> reader) {
        this.path = path;
        this.size = size;
        this.reader = reader;
        long end = size - TAIL_BYTES;
        ByteBuffer tail = read(reader, Math.max(0, end), end < 0 ? 0 : TAIL_BYTES);
        Malformed.unless(
                end > 0 && IpcFile.isMagic(tail, Integer.BYTES),
                "it has no footer. It was cut short, or its writer was not closed");
        int length = tail.getInt(0);
        Malformed.unless(length > 0 && length <= Math.min(end, LARGEST_METADATA), "its footer has a wrong size");
        Footer stored = Footer.getRootAsFooter(read(reader, end - length, length));
        ArrowChecks.checkSchema(stored.schema());
        Malformed.unless(
                stored.dictionariesLength() <= length && stored.recordBatchesLength() <= length,
                "its footer claims more batches than it can hold");
        ArrowFooter footer = new ArrowFooter(stored);
        schema = footer.getSchema();
        unread.addAll(footer.getDictionaries());
        unread.addAll(footer.getRecordBatches());
        Malformed.unless(
                unread.stream()
                                .mapToDouble(block -> (double) block.getMetadataLength() + block.getBodyLength())
                                .sum()
                        <= size,
                "its footer claims more batches than it can hold");
    }

    static ByteBuffer read(Consumer<List<Storage.Range>> reader, long offset, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        reader.accept(List.of(new Storage.Range(offset, bytes.duplicate())));
        return bytes;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public @Nullable Frame next(BufferAllocator allocator) {
        if (fetched.isEmpty() && !unread.isEmpty()) {
            fetch(allocator);
        }
        return fetched.poll();
    }

    /** Reads some blocks that follow each other, in one range. */
    private void fetch(BufferAllocator allocator) {
        List<ArrowBlock> blocks = new ArrayList<>();
        long start = unread.element().getOffset();
        long end = start;
        while (!unread.isEmpty()
                && unread.element().getOffset() == end
                && end - start < READ_AHEAD
                && blocks.size() < BLOCKS_AHEAD) {
            ArrowBlock block = unread.remove();
            long room = size - end - block.getMetadataLength();
            Malformed.unless(
                    start > 0
                            && block.getMetadataLength() > Long.BYTES
                            && block.getMetadataLength() <= LARGEST_METADATA
                            && block.getBodyLength() <= room,
                    "a batch lies outside of the file");
            IpcFile.requireBatchFits(path, block.getBodyLength());
            blocks.add(block);
            end += block.getMetadataLength() + block.getBodyLength();
        }
        try (ArrowBuf bytes = allocator.buffer(end - start)) {
            List<Storage.Range> ranges = new ArrayList<>();
            long at = start;
            for (ByteBuffer view : Buffers.views(bytes, 0, end - start)) {
                ranges.add(new Storage.Range(at, view));
                at += view.remaining();
            }
            reader.accept(ranges);
            blocks.forEach(block -> fetched.add(frame(block, bytes, block.getOffset() - start)));
        }
    }

    private static Frame frame(ArrowBlock block, ArrowBuf bytes, long at) {
        // Before Arrow 0.15, a message began with its length alone.
        int prefix = bytes.getInt(at) == MessageSerializer.IPC_CONTINUATION_TOKEN ? Long.BYTES : Integer.BYTES;
        byte[] metadata = new byte[block.getMetadataLength() - prefix];
        bytes.getBytes(at + prefix, metadata);
        Message header = Message.getRootAsMessage(ByteBuffer.wrap(metadata));
        ArrowBuf body = bytes.slice(at + block.getMetadataLength(), block.getBodyLength());
        body.getReferenceManager().retain();
        return new Frame(header, body);
    }

    @Override
    public void close() {
        Owned.closeAll(fetched);
        fetched.clear();
    }
}
