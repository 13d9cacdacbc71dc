/** Merges a dataset's small files. */
@NullMarked
package dev.reactorgpu.io.internal.compaction;

import org.jspecify.annotations.NullMarked;
