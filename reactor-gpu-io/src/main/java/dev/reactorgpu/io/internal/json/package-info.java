/** Reads JSON lines: one object on each line. */
@NullMarked
package dev.reactorgpu.io.internal.json;

import org.jspecify.annotations.NullMarked;
