/** The kernels that all text formats share. */
@NullMarked
package dev.reactorgpu.io.internal.text.cudf;

import org.jspecify.annotations.NullMarked;
