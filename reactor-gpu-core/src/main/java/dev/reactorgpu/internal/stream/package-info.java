/** The threads whose CUDA streams run steps. */
@NullMarked
package dev.reactorgpu.internal.stream;

import org.jspecify.annotations.NullMarked;
