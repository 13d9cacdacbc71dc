/** Rows that are written in the plan itself. */
@NullMarked
package dev.reactorgpu.ops.internal.source.values;

import org.jspecify.annotations.NullMarked;
