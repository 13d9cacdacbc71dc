package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongConsumer;

/** Reads and counts the bytes that lie before a file's footer. Thread-safe, and its reads block. */
public record FileInput(Storage storage, Footer footer, LongConsumer onBytesRead) {
    /** No index or filter of one chunk is worth more memory. */
    static final int LARGEST_INDEX = 8 << 20;

    private static final int REQUESTS_AT_ONCE = 32;
    private static final int LOCAL_REQUEST_BYTES = 4 << 10;
    private static final int REMOTE_REQUEST_BYTES = 256 << 10;

    /** Whether many small reads cost less than a large one that covers them. */
    public boolean isLocal() {
        return !Locations.isS3(footer.file().path());
    }

    /** How many threads to give independent small reads. On object storage they mostly wait. */
    public int threads() {
        return isLocal() ? Threads.cores() : Math.max(REQUESTS_AT_ONCE, Threads.cores());
    }

    /** A smaller read takes about as long as one of this size. */
    public int requestBytes() {
        return isLocal() ? LOCAL_REQUEST_BYTES : REMOTE_REQUEST_BYTES;
    }

    /** Returns a heap buffer. */
    public ByteBuffer read(long offset, int length) {
        Malformed.unless(contains(offset, length), "it refers to bytes outside the file");
        ByteBuffer bytes = ByteBuffer.allocate(length);
        read(List.of(new Storage.Range(offset, bytes.duplicate())));
        return bytes;
    }

    public void read(List<Storage.Range> ranges) {
        long bytes =
                ranges.stream().mapToLong(range -> range.target().remaining()).sum();
        storage.read(footer.file(), ranges);
        onBytesRead.accept(bytes);
    }

    /** Whether the footer's place for an index is plausible. A chunk without one gives zeroes. */
    boolean mayHoldIndex(long offset, int length) {
        return length <= LARGEST_INDEX && contains(offset, length);
    }

    boolean contains(long offset, long length) {
        return offset >= Footer.MAGIC_BYTES && length > 0 && length <= footer.dataEnd() - offset;
    }
}
