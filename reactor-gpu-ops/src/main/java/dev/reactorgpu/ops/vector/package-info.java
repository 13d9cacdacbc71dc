/** Operators on embedding vectors. */
@NullMarked
package dev.reactorgpu.ops.vector;

import org.jspecify.annotations.NullMarked;
