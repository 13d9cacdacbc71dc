package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.value.Malformed;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The stream format, and the stream inside the file format if that is compressed as a whole. */
final class StreamedFile implements IpcFile {
    private static final int CHUNK_BYTES = 256 << 10;

    private final String path;
    private final InputStream stream;
    private final boolean hasFooter;
    private final Schema schema;

    private StreamedFile(String path, InputStream stream) throws IOException {
        this.path = path;
        this.stream = stream;
        byte[] start = stream.readNBytes(Long.BYTES);
        hasFooter = IpcFile.isMagic(ByteBuffer.wrap(start), 0);
        ByteBuffer prefix = hasFooter ? read(Long.BYTES) : ByteBuffer.wrap(start);
        while (hasFooter && prefix.getLong(0) == 0) {
            prefix = read(Long.BYTES);
        }
        Message header = start.length == Long.BYTES && isPrefix(prefix) ? header(prefix) : null;
        if (header == null) {
            throw new DatasetException(path + " is not an Arrow IPC file or stream.");
        }
        schema = ArrowChecks.readSchema(header);
    }

    static StreamedFile open(InputFile file) throws IOException {
        try (Owned owned = new Owned()) {
            return owned.handOver(new StreamedFile(file.path(), owned.add(FileStreams.open(file))));
        }
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public @Nullable Frame next(BufferAllocator allocator) throws IOException {
        Message header = header(read(Long.BYTES));
        if (header == null) {
            // Reading to the end also verifies a codec's checksum.
            long rest = stream.transferTo(OutputStream.nullOutputStream());
            Malformed.unless(hasFooter || rest == 0, "it goes on after the end of its stream");
            return null;
        }
        long length = header.bodyLength();
        IpcFile.requireBatchFits(path, length);
        try (Owned owned = new Owned()) {
            ArrowBuf body = owned.add(Buffers.exact(allocator, length));
            for (long done = 0; done < length; done += CHUNK_BYTES) {
                body.setBytes(
                        done, read((int) Math.min(CHUNK_BYTES, length - done)).array());
            }
            return owned.handOver(new Frame(header, body));
        }
    }

    private static boolean isPrefix(ByteBuffer bytes) {
        return bytes.getInt(0) == MessageSerializer.IPC_CONTINUATION_TOKEN;
    }

    /** Null for the marker at the end. */
    private @Nullable Message header(ByteBuffer prefix) throws IOException {
        int length = prefix.order(ByteOrder.LITTLE_ENDIAN).getInt(Integer.BYTES);
        Malformed.unless(
                isPrefix(prefix) && length >= 0 && length <= LARGEST_METADATA, "a message does not begin as it should");
        return length == 0 ? null : Message.getRootAsMessage(read(length));
    }

    /** Without the marker, a stream that was cut between two batches would pass for a whole one. */
    private ByteBuffer read(int length) throws IOException {
        byte[] bytes = stream.readNBytes(length);
        Malformed.unless(
                bytes.length == length,
                "it has no end-of-stream marker. It was cut short, or its writer was not closed");
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public void close() {
        Owned.closeAll(List.of(stream));
    }
}
