package dev.reactorgpu.io.internal.filescan;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Decompresses Zstd. zstd-jni's own stream ends without an error if a frame is cut off that began in the same read as another ended. */
final class ZstdFrames extends BlockStream {
    private static final int BLOCK = 128 << 10;

    private final InputStream stored;
    private final byte[] fetched = new byte[BLOCK];
    private final ByteBuffer input = ByteBuffer.allocateDirect(BLOCK).limit(0);
    private final ByteBuffer output = ByteBuffer.allocateDirect(BLOCK);
    private final ZstdDecompressCtx context = new ZstdDecompressCtx();
    private boolean betweenFrames = true;

    ZstdFrames(InputStream stored) {
        this.stored = stored;
    }

    @Override
    protected @Nullable ByteBuffer nextBlock() throws IOException {
        if (!input.hasRemaining()) {
            input.clear().put(fetched, 0, stored.readNBytes(fetched, 0, BLOCK)).flip();
        }
        boolean exhausted = !input.hasRemaining();
        if (exhausted && betweenFrames) {
            return null;
        }
        try {
            betweenFrames = context.decompressDirectByteBufferStream(output.clear(), input);
        } catch (ZstdException e) {
            throw new IOException(e.getMessage(), e);
        }
        if (exhausted && !betweenFrames && output.position() == 0) {
            throw new EOFException();
        }
        return output.flip();
    }

    @Override
    public void close() throws IOException {
        context.close();
        stored.close();
    }
}
