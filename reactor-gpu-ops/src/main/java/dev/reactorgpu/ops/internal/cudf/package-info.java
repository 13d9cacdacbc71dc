/** The relational kernels on the GPU: cuDF's where they do what is needed, and otherwise compiled at run time. */
@NullMarked
package dev.reactorgpu.ops.internal.cudf;

import org.jspecify.annotations.NullMarked;
