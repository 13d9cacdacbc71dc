package dev.reactorgpu.io.internal.block;

import dev.reactorgpu.internal.host.HostTable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** Spells the files of one write. Thread-safe. */
public interface BlockWriter {
    /** Some rows of a borrowed table. */
    record Rows(HostTable table, int from, int to) {}

    /** What follows the blocks of one file. */
    interface Trailer {
        default void add(ArrowBuf block, long offset) {}

        /** At least its size once another block is added. */
        long sizeWithAnother();

        byte[] bytes() throws IOException;
    }

    byte[] header() throws IOException;

    /** Writes one block. */
    void write(List<Rows> rows, OutputStream out) throws IOException;

    Trailer newTrailer();
}
