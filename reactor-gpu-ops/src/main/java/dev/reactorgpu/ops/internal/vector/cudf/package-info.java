/** Nearest centroids on the GPU. */
@NullMarked
package dev.reactorgpu.ops.internal.vector.cudf;

import org.jspecify.annotations.NullMarked;
