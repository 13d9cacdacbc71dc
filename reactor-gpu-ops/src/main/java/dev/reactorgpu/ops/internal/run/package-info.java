/** Runs a plan: from the schemas of its sources to a network of operators, and to its end. */
@NullMarked
package dev.reactorgpu.ops.internal.run;

import org.jspecify.annotations.NullMarked;
