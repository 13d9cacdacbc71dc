package dev.reactorgpu.io.internal.text;

import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.io.internal.filescan.DeviceDecoding;
import org.apache.arrow.memory.BufferAllocator;

/** Turns the pieces of one file into the wanted columns. Thread-safe. Its methods are those of {@link FilePiece}. */
public interface TextParser {
    RecordEnds recordEnds();

    /** A guess at the wanted cells for each byte of text. */
    double cellsInByte();

    /** See {@link dev.reactorgpu.io.internal.filescan.PieceReader#lacks}. */
    default boolean lacks(int column) {
        return false;
    }

    HostTable parseOnHost(TextPiece piece, BufferAllocator allocator);

    long deviceBytes(TextPiece piece);

    DeviceDecoding parseOnDevice(TextPiece piece, StepContext step);
}
