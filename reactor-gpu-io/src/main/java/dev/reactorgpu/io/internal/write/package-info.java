/** The sink: rows are grouped by key, gathered, encoded as row groups, placed in files and committed. */
@NullMarked
package dev.reactorgpu.io.internal.write;

import org.jspecify.annotations.NullMarked;
