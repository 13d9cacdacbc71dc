/** Parquet decoding and encoding with JCudf. */
@NullMarked
package dev.reactorgpu.io.internal.cudf;

import org.jspecify.annotations.NullMarked;
