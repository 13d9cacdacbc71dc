package dev.reactorgpu.io.internal.text;

import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Cuts a file's text into pieces of whole records. It skips a byte-order mark. One thread at a time uses it, and it blocks. */
public final class TextReader implements Resource {
    /** The longest record in bytes. The reader only refuses one that no piece can hold, so parsers must check it too. */
    public static final int LONGEST_RECORD = 16 << 20;

    public static final String TOO_LONG = "the record is longer than the limit of 16 MiB.";

    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    /** A core copies a few GB/s from the page cache, so a piece is read by many. */
    private static final int PART_BYTES = 2 << 20;

    private static final int STREAM_BLOCK = 256 << 10;

    private final TextFile file;
    private final LongFunction<ArrowBuf> memory;
    private @Nullable InputStream stream;
    /** Text that has been fetched but not given out. It begins at {@link #offset}. */
    private byte[] pending = new byte[0];

    private long offset;
    private boolean allFetched;

    /** The pieces go into buffers from {@code memory}. */
    public TextReader(TextFile file, LongFunction<ArrowBuf> memory) {
        this.file = file;
        this.memory = memory;
    }

    public TextFile file() {
        return file;
    }

    /** Where the next piece begins in the file's text. */
    public long offset() {
        return offset;
    }

    public boolean hasEnded() {
        return allFetched && pending.length == 0;
    }

    /** The next bytes, which stay to be read. They are fewer only at the end of the text. */
    public byte[] peek(int bytes) {
        if (offset == 0) {
            fetchPending(BYTE_ORDER_MARK.length + bytes);
            int mark = byteOrderMarkBytes(pending);
            if (mark > 0) {
                skip(mark);
            }
        }
        fetchPending(bytes);
        return Arrays.copyOf(pending, Math.min(bytes, pending.length));
    }

    /** The length of the byte-order mark that the text begins with, or 0. */
    public static int byteOrderMarkBytes(byte[] text) {
        return Arrays.equals(Arrays.copyOf(text, BYTE_ORDER_MARK.length), BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    }

    /** Leaves out bytes that {@link #peek} has given. */
    public void skip(int bytes) {
        pending = Arrays.copyOfRange(pending, bytes, pending.length);
        offset += bytes;
    }

    /** The next piece, which is larger than asked for only if its first record is. It is null at the end. */
    public @Nullable TextPiece next(int bytes, RecordEnds ends) {
        if (peek(1).length == 0) {
            return null;
        }
        for (long size = bytes; ; size *= 2) {
            long left = file.isPlain() ? file.input().stored().size() - offset : allFetched ? pending.length : size;
            TextPiece piece = cut((int) Math.min(size, left), ends);
            if (piece != null) {
                return piece;
            } else if (size > LONGEST_RECORD + 2) {
                throw file.fault(offset, 1, null, TOO_LONG + " A quote may be left open, or the file may not be text.");
            }
        }
    }

    /** Returns null if no record ends within so many bytes, which are then pending. */
    private @Nullable TextPiece cut(int size, RecordEnds ends) {
        try (Owned owned = new Owned()) {
            ArrowBuf buffer = owned.add(memory.apply(size));
            ByteBuffer text = Buffers.view(buffer, 0, size);
            int known = Math.min(size, pending.length);
            text.put(0, pending, 0, known);
            int length = known + fetch(text.slice(known, size - known));
            int beyond = pending.length - known;
            int end = allFetched && beyond == 0 ? length : ends.last(text.limit(length));
            byte[] rest = new byte[length - end + beyond];
            text.get(end, rest, 0, length - end);
            System.arraycopy(pending, known, rest, length - end, beyond);
            pending = rest;
            offset += end;
            return end == 0 ? null : owned.handOver(new TextPiece(file, offset - end, buffer, end));
        }
    }

    private void fetchPending(int bytes) {
        long most = file.isPlain() ? Math.min(bytes, file.input().stored().size() - offset) : bytes;
        if (pending.length < bytes && !allFetched) {
            byte[] more = Arrays.copyOf(pending, (int) most);
            int count = fetch(ByteBuffer.wrap(more).slice(pending.length, more.length - pending.length));
            pending = Arrays.copyOf(more, pending.length + count);
        }
    }

    /** Fills the target with what follows {@link #pending}, as far as the text goes, and returns how much that was. */
    private int fetch(ByteBuffer target) {
        if (allFetched) {
            return 0;
        }
        try {
            return file.isPlain() ? fetchStored(target) : fetchStreamed(target);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private int fetchStored(ByteBuffer target) {
        StoredFile stored = file.input().stored();
        Storage storage = file.input().storage();
        long from = offset + pending.length;
        int count = target.remaining();
        List<Storage.Range> parts = Storage.Range.inParts(List.of(new Storage.Range(from, target)), PART_BYTES);
        if (Locations.isS3(stored.path())) {
            storage.read(stored, parts);
        } else {
            Parallel.forEach(parts, Threads.cores(), part -> storage.read(stored, List.of(part)));
        }
        allFetched = from + count == stored.size();
        return count;
    }

    private int fetchStreamed(ByteBuffer target) throws IOException {
        if (stream == null) {
            stream = file.open();
        }
        byte[] block = new byte[Math.min(STREAM_BLOCK, target.remaining())];
        while (target.hasRemaining() && !allFetched) {
            int wanted = Math.min(block.length, target.remaining());
            int count = stream.readNBytes(block, 0, wanted);
            target.put(block, 0, count);
            allFetched = count < wanted;
        }
        return target.position();
    }

    @Override
    public void close() {
        Owned.closeAll(Stream.ofNullable(stream).toList());
    }
}
