package dev.reactorgpu.spark.internal.block;

import java.nio.ByteBuffer;
import java.util.List;

/** The blocks of one of a task's inputs. Only the task's own thread may iterate. */
public interface BlockSource extends Iterable<Block> {
    /** Fills the targets with a stored block's buffers. It blocks, and any thread may call it. */
    default void read(byte[] address, List<ByteBuffer> targets) {
        throw new IllegalStateException("These blocks are all on the heap");
    }

    /** For blocks that are not stored. */
    static BlockSource of(Iterable<Block> blocks) {
        return blocks::iterator;
    }
}
