/** Reads CSV: finds a file's layout, infers its columns and parses its pieces. */
@NullMarked
package dev.reactorgpu.io.internal.csv;

import org.jspecify.annotations.NullMarked;
