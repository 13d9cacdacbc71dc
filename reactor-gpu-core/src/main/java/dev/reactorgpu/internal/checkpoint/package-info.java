/** How far a stream has come, and how that travels with its tables from a source to a sink. */
@NullMarked
package dev.reactorgpu.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
