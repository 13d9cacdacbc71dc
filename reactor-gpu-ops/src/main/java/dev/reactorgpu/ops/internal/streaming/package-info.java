/** The operators that follow a watermark: time windows and de-duplication, with what they store for a restart. */
@NullMarked
package dev.reactorgpu.ops.internal.streaming;

import org.jspecify.annotations.NullMarked;
