/** The hand-written JCudf peer. */
@NullMarked
package dev.reactorgpu.jmh.job.cudf;

import org.jspecify.annotations.NullMarked;
