/** Writes the formats whose files are a header, blocks of rows that are encoded apart, and a trailer: CSV, JSON lines and Arrow. */
@NullMarked
package dev.reactorgpu.io.internal.block;

import org.jspecify.annotations.NullMarked;
