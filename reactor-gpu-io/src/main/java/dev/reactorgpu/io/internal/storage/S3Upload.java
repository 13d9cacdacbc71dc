package dev.reactorgpu.io.internal.storage;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.spill.Spilled;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/**
 * A multipart upload. Written bytes wait in the spill store, and so within the host budget or on disk, until enough of
 * them in a row make a part.
 */
final class S3Upload implements Storage.Staged {
    /** S3 wants at least 5 MiB in every part but the last. */
    private static final int PART_BYTES = 8 << 20;
    /** Bounds the heap that parts take while the SDK sends them. */
    private static final Semaphore PARTS_IN_FLIGHT = new Semaphore(16);

    private final S3Calls s3;
    private final String path;
    private final S3Calls.Address address;
    private final SpillStore store;
    private final Map<Long, Piece> waitingByOffset = new HashMap<>();
    private final Map<Integer, String> tagsByPart = new ConcurrentSkipListMap<>();
    private long sent;
    private int parts;
    private @Nullable String uploadId;

    private record Piece(Spilled bytes, int length) implements Resource {
        @Override
        public void close() {
            bytes.close();
        }
    }

    private record Part(int number, List<Piece> pieces, int length) {}

    S3Upload(S3Calls s3, String path, SpillStore store) {
        this.s3 = s3;
        this.path = path;
        this.address = S3Calls.Address.of(path);
        this.store = store;
    }

    @Override
    public void write(long offset, List<ByteBuffer> bytes) {
        long position = offset;
        Deque<ByteBuffer> rest =
                new ArrayDeque<>(bytes.stream().map(ByteBuffer::duplicate).toList());
        for (long left = bytes.stream().mapToLong(ByteBuffer::remaining).sum(); left > 0; ) {
            int length = (int) Math.min(left, PART_BYTES);
            keep(position, new Piece(store.store(collect(rest, length)), length));
            position += length;
            left -= length;
            sendReadyParts(PART_BYTES);
        }
    }

    /** The spill store keeps tables, so the bytes become a column. */
    private HostTable collect(Deque<ByteBuffer> sources, int length) {
        ArrowBuf data = Buffers.exact(store.allocator(), length);
        for (ByteBuffer target = Buffers.view(data, 0, length); target.hasRemaining(); ) {
            ByteBuffer source = sources.getFirst();
            int count = Math.min(source.remaining(), target.remaining());
            target.put(source.slice(source.position(), count));
            if (!source.position(source.position() + count).hasRemaining()) {
                sources.removeFirst();
            }
        }
        ArrowBuf none = store.allocator().getEmpty();
        return new HostTable(length, List.of(new HostColumn(Layout.fixed(1), length, 0, none, none, data, List.of())));
    }

    private synchronized void keep(long offset, Piece piece) {
        waitingByOffset.put(offset, piece);
    }

    private void sendReadyParts(int leastBytes) {
        for (Part part = takePart(leastBytes); part != null; part = takePart(leastBytes)) {
            PARTS_IN_FLIGHT.acquireUninterruptibly();
            try {
                send(part);
            } finally {
                PARTS_IN_FLIGHT.release();
                Owned.closeAll(part.pieces());
            }
        }
    }

    private synchronized @Nullable Part takePart(int leastBytes) {
        List<Piece> pieces = new ArrayList<>();
        int length = 0;
        for (Piece next = waitingByOffset.get(sent); next != null && length < PART_BYTES; ) {
            pieces.add(next);
            length += next.length();
            next = waitingByOffset.get(sent + length);
        }
        if (length < leastBytes) {
            return null;
        }
        for (Piece piece : pieces) {
            waitingByOffset.remove(sent);
            sent += piece.length();
        }
        return new Part(++parts, pieces, length);
    }

    private void send(Part part) {
        ByteBuffer body = ByteBuffer.allocate(part.length());
        for (Piece piece : part.pieces()) {
            piece.bytes().read(table -> body.put(Buffers.view(table.column(0).data(), 0, piece.length())));
        }
        String id = uploadId();
        UploadPartResponse response = s3.call(
                "write",
                path,
                client -> client.uploadPart(
                        request -> request.bucket(address.bucket())
                                .key(address.key())
                                .uploadId(id)
                                .partNumber(part.number())
                                .overrideConfiguration(s3.credentials()),
                        AsyncRequestBody.fromBytesUnsafe(body.array())));
        tagsByPart.put(part.number(), response.eTag());
    }

    private synchronized String uploadId() {
        if (uploadId == null) {
            uploadId = s3.call(
                            "write",
                            path,
                            client -> client.createMultipartUpload(request -> request.bucket(address.bucket())
                                    .key(address.key())
                                    .overrideConfiguration(s3.credentials())))
                    .uploadId();
        }
        return uploadId;
    }

    /** The token is the upload's id and then each part's tag, a line each. */
    @Override
    public Storage.Pending finish() {
        sendReadyParts(1);
        return new Storage.Pending(path, uploadId() + "\n" + String.join("\n", tagsByPart.values()));
    }

    static void complete(S3Calls s3, Storage.Pending file) {
        S3Calls.Address address = S3Calls.Address.of(file.path());
        String[] token = file.token().split("\n");
        List<CompletedPart> parts = IntStream.range(1, token.length)
                .mapToObj(i ->
                        CompletedPart.builder().partNumber(i).eTag(token[i]).build())
                .toList();
        s3.call(
                "publish",
                file.path(),
                client -> client.completeMultipartUpload(request -> request.bucket(address.bucket())
                        .key(address.key())
                        .uploadId(token[0])
                        .multipartUpload(upload -> upload.parts(parts))
                        .overrideConfiguration(s3.credentials())));
    }

    @Override
    public synchronized void abandon() {
        Owned.closeAll(waitingByOffset.values());
        waitingByOffset.clear();
    }
}
