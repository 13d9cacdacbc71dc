package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import org.apache.parquet.format.ColumnMetaData;

/** The beginnings of chunks, fetched together so that the decoder does not wait for one after the other. */
public final class FetchedChunks {
    private final IdentityHashMap<ColumnMetaData, ByteBuffer> heads = new IdentityHashMap<>();

    /** Has the batch fill in this share of a chunk, from 0 to 1, and counts it as read. */
    public synchronized void add(ReadBatch batch, FileInput file, ColumnMetaData chunk, double share) {
        long start = Footer.start(chunk);
        ByteBuffer head = ByteBuffer.allocate((int) (share * (double) (PageStream.end(file.footer(), chunk) - start)));
        batch.add(file.storage(), file.footer().file(), start, head);
        file.onBytesRead().accept(head.remaining());
        heads.put(chunk, head);
    }

    /** Returns an empty buffer for a chunk that it does not have. */
    synchronized ByteBuffer take(ColumnMetaData chunk) {
        ByteBuffer head = heads.remove(chunk);
        return head != null ? head : ByteBuffer.allocate(0);
    }
}
