/** Reads a dataset's commits as they happen. */
@NullMarked
package dev.reactorgpu.io.internal.follow;

import org.jspecify.annotations.NullMarked;
