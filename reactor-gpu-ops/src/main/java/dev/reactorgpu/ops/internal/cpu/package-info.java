/** The relational kernels on host tables. */
@NullMarked
package dev.reactorgpu.ops.internal.cpu;

import org.jspecify.annotations.NullMarked;
