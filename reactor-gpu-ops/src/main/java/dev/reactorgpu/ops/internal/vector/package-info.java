/** The operators on vectors: k-means, assignment, matching within clusters, and search. */
@NullMarked
package dev.reactorgpu.ops.internal.vector;

import org.jspecify.annotations.NullMarked;
