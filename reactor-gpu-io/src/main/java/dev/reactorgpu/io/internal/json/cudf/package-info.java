/** The kernels that parse JSON lines. */
@NullMarked
package dev.reactorgpu.io.internal.json.cudf;

import org.jspecify.annotations.NullMarked;
