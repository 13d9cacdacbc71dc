package dev.reactorgpu.spark.internal.block;

import java.nio.ByteBuffer;
import java.util.List;

/** Keeps the buffers of one task's large blocks where all executors can read them. Thread-safe, and it blocks. */
public interface BlockStore {
    /** Returns their address, for a {@link BlockSource}. */
    byte[] write(List<ByteBuffer> buffers);
}
