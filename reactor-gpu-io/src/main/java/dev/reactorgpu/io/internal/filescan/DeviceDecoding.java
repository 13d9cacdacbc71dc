package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.backend.Batch;

/** What the device made of a {@link FilePiece}. */
public sealed interface DeviceDecoding {
    /** The caller owns the batch. */
    record Decoded(Batch batch) implements DeviceDecoding {}

    /**
     * The host decodes the piece, and names its fault if it has one.
     *
     * @param reason a few fixed words, which {@code GpuStats.decodedColumns()} counts
     */
    record Refused(String reason) implements DeviceDecoding {}
}
