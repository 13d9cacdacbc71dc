package dev.reactorgpu.io.internal.stream;

import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How to read one body.
 *
 * @param declared the normalised columns of its tables, or null to take the body's own
 * @param batchLimit for all that is held at once
 * @param totalLimit for the whole body after decompression and decoding. The caller counts the bytes that arrive
 */
public record BodyOptions(@Nullable Schema declared, SizeLimit batchLimit, SizeLimit totalLimit) {}
