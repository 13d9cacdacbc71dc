package dev.reactorgpu.io.internal.encode;

/** The values of one leaf in one row group, before or after their compression. */
public sealed interface Chunk permits PagedChunk, EncodedChunk {}
