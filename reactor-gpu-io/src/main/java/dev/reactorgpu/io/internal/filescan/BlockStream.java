package dev.reactorgpu.io.internal.filescan;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A stream whose bytes are made a block at a time. */
public abstract class BlockStream extends InputStream {
    private ByteBuffer block = ByteBuffer.allocate(0);

    /** Gives null at the end. The block before has been used up, so it may be filled again. */
    protected abstract @Nullable ByteBuffer nextBlock() throws IOException;

    @Override
    public final int read() throws IOException {
        return hasMore() ? block.get() & 0xFF : -1;
    }

    @Override
    public final int read(byte[] target, int offset, int length) throws IOException {
        if (length > 0 && !hasMore()) {
            return -1;
        }
        int count = Math.min(length, block.remaining());
        block.get(target, offset, count);
        return count;
    }

    private boolean hasMore() throws IOException {
        while (!block.hasRemaining()) {
            ByteBuffer next = nextBlock();
            if (next == null) {
                return false;
            }
            block = next;
        }
        return true;
    }
}
