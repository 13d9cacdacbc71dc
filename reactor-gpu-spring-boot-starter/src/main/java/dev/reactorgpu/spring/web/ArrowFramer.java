package dev.reactorgpu.spring.web;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Sizes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.codec.DecodingException;
import org.springframework.core.io.buffer.DataBufferLimitException;

/**
 * Cuts the chunks of an Arrow IPC stream into messages. Arrow's own reader blocks, and allocates whatever a header
 * claims; this holds only the bytes that have arrived.
 */
final class ArrowFramer {
    private static final int PREFIX_BYTES = 8;
    private static final long MAX_METADATA_BYTES = 16 * Sizes.MIB;

    /** A message's header, and its body in pieces. */
    record Frame(Message header, List<byte[]> body) {}

    private enum Part {
        PREFIX,
        METADATA,
        BODY,
        ENDED
    }

    private final long maxBodyBytes;
    private final List<byte[]> pieces = new ArrayList<>();
    private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
    private Part part = Part.PREFIX;
    private long missing = PREFIX_BYTES;
    private @Nullable Message header;

    ArrowFramer(long maxBodyBytes) {
        this.maxBodyBytes = maxBodyBytes;
    }

    /** Returns the messages that the chunk completes. */
    List<Frame> accept(byte[] chunk) {
        List<Frame> frames = new ArrayList<>();
        for (int at = 0; at < chunk.length; ) {
            if (part == Part.ENDED) {
                throw new DecodingException("The body goes on after the end of its Arrow stream.");
            }
            int count = (int) Math.min(missing, chunk.length - at);
            piece.write(chunk, at, count);
            at += count;
            missing -= count;
            if (part == Part.BODY && piece.size() >= Encoding.CHUNK_BYTES) {
                pieces.add(takePiece());
            }
            while (missing == 0 && part != Part.ENDED) {
                endPart(frames);
            }
        }
        return frames;
    }

    /** Without the marker, a stream that was cut between two batches would pass for a whole one. */
    void requireEnd() {
        if (part != Part.ENDED) {
            throw new DecodingException(
                    "The Arrow stream has no end-of-stream marker. It was cut short, or its writer was not closed.");
        }
    }

    private void endPart(List<Frame> frames) {
        byte[] bytes = takePiece();
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (part == Part.PREFIX) {
            missing = buffer.getInt(4);
            if (buffer.getInt(0) != MessageSerializer.IPC_CONTINUATION_TOKEN
                    || missing < 0
                    || missing > MAX_METADATA_BYTES) {
                throw new DecodingException(
                        "The body is not an Arrow IPC stream. Use the stream format, not the file format.");
            }
            part = missing == 0 ? Part.ENDED : Part.METADATA;
        } else if (part == Part.METADATA) {
            readHeader(buffer);
            part = Part.BODY;
        } else {
            pieces.add(bytes);
            frames.add(new Frame(requireNonNull(header), List.copyOf(pieces)));
            pieces.clear();
            missing = PREFIX_BYTES;
            part = Part.PREFIX;
        }
    }

    private void readHeader(ByteBuffer metadata) {
        try {
            header = Message.getRootAsMessage(metadata);
            missing = Objects.checkIndex(header.bodyLength(), Long.MAX_VALUE);
        } catch (IndexOutOfBoundsException e) {
            throw new DecodingException("The header of an Arrow message is damaged.", e);
        }
        if (missing > maxBodyBytes) {
            throw new DataBufferLimitException("A record batch of " + Sizes.format(missing)
                    + " is larger than reactor-gpu.web.max-batch-size (" + Sizes.format(maxBodyBytes) + ").");
        }
    }

    private byte[] takePiece() {
        byte[] bytes = piece.toByteArray();
        piece.reset();
        return bytes;
    }
}
