/** Turns what a user wrote into a plan, once the schemas of the sources are known. */
@NullMarked
package dev.reactorgpu.ops.internal.bind;

import org.jspecify.annotations.NullMarked;
