package dev.reactorgpu.io.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.internal.util.Owned;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/** A multipart upload. Written bytes wait in the spill store until their part is complete. */
final class S3Upload implements Storage.Staged {
    /** The size of every part but the last. S3 wants at least 5 MiB, and Cloudflare R2 wants them all equal. */
    private static final int PART_BYTES = 8 << 20;
    /** Bounds the heap that parts take while the SDK sends them. */
    private static final Semaphore PARTS_IN_FLIGHT = new Semaphore(16);

    private final S3Calls s3;
    private final String path;
    private final S3Calls.Address address;
    /** Null for a file that stays empty. */
    private final @Nullable SpillStore store;

    /** For each part that is not complete, by its number, the segments by their offsets. */
    private final Map<Integer, TreeMap<Long, SpilledBytes>> waiting = new HashMap<>();

    private final Map<Integer, String> tagsByPart = new ConcurrentSkipListMap<>();

    private @Nullable String uploadId;

    S3Upload(S3Calls s3, String path, @Nullable SpillStore store) {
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
            int length = (int) Math.min(left, PART_BYTES - position % PART_BYTES);
            int part = Math.toIntExact(position / PART_BYTES + 1);
            if (keep(part, position, SpilledBytes.take(rest, length, requireNonNull(store)))) {
                send(part);
            }
            position += length;
            left -= length;
        }
    }

    /** Returns whether the part is now complete. */
    private synchronized boolean keep(int part, long offset, SpilledBytes segment) {
        TreeMap<Long, SpilledBytes> segments = waiting.computeIfAbsent(part, number -> new TreeMap<>());
        segments.put(offset, segment);
        return segments.values().stream().mapToInt(SpilledBytes::length).sum() == PART_BYTES;
    }

    private synchronized Collection<SpilledBytes> take(int part) {
        return requireNonNull(waiting.remove(part)).values();
    }

    private synchronized List<Integer> waitingParts() {
        return List.copyOf(waiting.keySet());
    }

    private void send(int part) {
        Collection<SpilledBytes> segments = take(part);
        PARTS_IN_FLIGHT.acquireUninterruptibly();
        try {
            byte[] body = SpilledBytes.join(segments).array();
            String checksum = S3Calls.checksum(body);
            String id = uploadId();
            UploadPartResponse response = s3.call(
                    "write",
                    path,
                    client -> client.uploadPart(
                            request -> request.bucket(address.bucket())
                                    .key(address.key())
                                    .uploadId(id)
                                    .partNumber(part)
                                    .contentMD5(checksum)
                                    .overrideConfiguration(s3.credentials()),
                            AsyncRequestBody.fromBytesUnsafe(body)));
            tagsByPart.put(part, response.eTag());
        } finally {
            PARTS_IN_FLIGHT.release();
            Owned.closeAll(segments);
        }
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
        synchronized (this) {
            if (tagsByPart.isEmpty()) {
                // An upload needs a part, even for an empty file.
                waiting.putIfAbsent(1, new TreeMap<>());
            }
        }
        waitingParts().forEach(this::send);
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
        waitingParts().forEach(part -> Owned.closeAll(take(part)));
    }
}
