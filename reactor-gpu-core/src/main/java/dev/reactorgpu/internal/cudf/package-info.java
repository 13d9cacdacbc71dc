/** The GPU backend: JCudf, the CUDA driver and NVRTC. */
@NullMarked
package dev.reactorgpu.internal.cudf;

import org.jspecify.annotations.NullMarked;
