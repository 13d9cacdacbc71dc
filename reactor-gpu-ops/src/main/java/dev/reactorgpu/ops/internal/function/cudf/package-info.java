/** The functions whose device form works on whole columns of cuDF. */
@NullMarked
package dev.reactorgpu.ops.internal.function.cudf;

import org.jspecify.annotations.NullMarked;
