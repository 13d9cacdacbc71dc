/** Nearest centroids on the host. */
@NullMarked
package dev.reactorgpu.ops.internal.vector.cpu;

import org.jspecify.annotations.NullMarked;
