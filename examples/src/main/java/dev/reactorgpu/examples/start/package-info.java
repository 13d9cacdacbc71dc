/** The program of the getting-started page. */
@NullMarked
package dev.reactorgpu.examples.start;

import org.jspecify.annotations.NullMarked;
