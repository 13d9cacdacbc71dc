/** Decodes pages on the host, a run of values at a time, and allocates only what the bytes justify. */
@NullMarked
package dev.reactorgpu.io.internal.decode;

import org.jspecify.annotations.NullMarked;
