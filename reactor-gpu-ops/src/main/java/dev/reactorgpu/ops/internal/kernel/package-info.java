/** The seam between the relational operators and the backends. */
@NullMarked
package dev.reactorgpu.ops.internal.kernel;

import org.jspecify.annotations.NullMarked;
