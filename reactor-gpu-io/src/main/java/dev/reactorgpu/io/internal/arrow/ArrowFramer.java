package dev.reactorgpu.io.internal.arrow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.stream.Framer;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TableEncoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the chunks of an Arrow IPC stream into messages. Arrow's own reader blocks, and allocates whatever a header
 * claims; this holds only the bytes that have arrived. A body in the file format becomes one frame, because Polars writes its
 * dictionaries behind the batches that use them.
 */
final class ArrowFramer implements Framer<ArrowFramer.Frame> {
    private static final int PREFIX_BYTES = 8;
    private static final long MAX_METADATA_BYTES = 16 * Sizes.MIB;

    /** A message's header and its body in chunks, or no header and a whole file. */
    record Frame(@Nullable Message header, List<byte[]> body) {}

    private enum Section {
        PREFIX,
        METADATA,
        BODY,
        FILE,
        ENDED
    }

    private final SizeLimit limit;
    private final List<byte[]> body = new ArrayList<>();
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private Section section = Section.PREFIX;
    private long missing = PREFIX_BYTES;
    private @Nullable Message header;

    ArrowFramer(SizeLimit limit) {
        this.limit = limit;
    }

    @Override
    public List<Frame> accept(byte[] chunk) {
        List<Frame> frames = new ArrayList<>();
        for (int at = 0; at < chunk.length; ) {
            if (section == Section.ENDED) {
                throw new InvalidInputException("The body goes on after the end of its Arrow stream.");
            } else if (section == Section.FILE && missing <= 0) {
                throw limit.exceededBy(
                        "A body in Arrow's file format is held whole, unlike one from write_ipc_stream or"
                                + " pyarrow.ipc.new_stream. This one");
            }
            int count = (int) Math.min(missing, chunk.length - at);
            pending.write(chunk, at, count);
            at += count;
            missing -= count;
            if ((section == Section.BODY || section == Section.FILE) && pending.size() >= TableEncoder.CHUNK_BYTES) {
                body.add(takePending());
            }
            while (missing == 0 && section != Section.ENDED && section != Section.FILE) {
                endSection(frames);
            }
        }
        return frames;
    }

    /** Without the marker, a stream that was cut between two batches would pass for a whole one. */
    @Override
    public List<Frame> end() {
        if (section == Section.FILE) {
            body.add(takePending());
            List<Frame> file = List.of(new Frame(null, List.copyOf(body)));
            body.clear();
            return file;
        } else if (section != Section.ENDED) {
            throw new InvalidInputException(
                    "The Arrow stream has no end-of-stream marker. It was cut short, or its writer was not closed.");
        } else if (header == null) {
            throw new InvalidInputException("The Arrow stream has no schema.");
        }
        return List.of();
    }

    private void endSection(List<Frame> frames) {
        byte[] bytes = takePending();
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (section == Section.PREFIX && header == null && IpcFile.isMagic(buffer, 0)) {
            body.add(bytes);
            missing = limit.bytes() - PREFIX_BYTES;
            section = Section.FILE;
        } else if (section == Section.PREFIX) {
            missing = buffer.getInt(4);
            if (buffer.getInt(0) != MessageSerializer.IPC_CONTINUATION_TOKEN
                    || missing < 0
                    || missing > MAX_METADATA_BYTES) {
                throw new InvalidInputException(
                        header == null
                                ? "The body is not an Arrow IPC stream or file."
                                : "An Arrow message does not begin as it should.");
            }
            section = missing == 0 ? Section.ENDED : Section.METADATA;
        } else if (section == Section.METADATA) {
            readHeader(buffer);
            section = Section.BODY;
        } else {
            body.add(bytes);
            frames.add(new Frame(requireNonNull(header), List.copyOf(body)));
            body.clear();
            missing = PREFIX_BYTES;
            section = Section.PREFIX;
        }
    }

    private void readHeader(ByteBuffer metadata) {
        try {
            header = Message.getRootAsMessage(metadata);
            missing = Objects.checkIndex(header.bodyLength(), Long.MAX_VALUE);
        } catch (IndexOutOfBoundsException e) {
            throw new InvalidInputException("The header of an Arrow message is damaged.", e);
        }
        limit.require("A record batch of " + Sizes.format(missing), missing);
    }

    private byte[] takePending() {
        byte[] bytes = pending.toByteArray();
        pending.reset();
        return bytes;
    }
}
