/** The seam between shared code and the two backends. */
@NullMarked
package dev.reactorgpu.internal.backend;

import org.jspecify.annotations.NullMarked;
