package dev.reactorgpu.io.internal.block;

import dev.reactorgpu.io.internal.write.EncodedRowGroup;
import dev.reactorgpu.io.internal.write.Partition;
import org.apache.arrow.memory.ArrowBuf;

/** Encoded rows that can stand anywhere between a file's header and its trailer. It borrows the bytes. */
public record Block(Partition partition, int rows, ArrowBuf bytes) implements EncodedRowGroup {}
