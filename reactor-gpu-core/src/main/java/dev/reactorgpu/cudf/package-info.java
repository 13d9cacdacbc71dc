/** User functions on the GPU's own memory, with JCudf or CUDA C. */
@NullMarked
package dev.reactorgpu.cudf;

import org.jspecify.annotations.NullMarked;
