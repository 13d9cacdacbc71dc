/** Parses CSV on the device. */
@NullMarked
package dev.reactorgpu.io.internal.csv.cudf;

import org.jspecify.annotations.NullMarked;
