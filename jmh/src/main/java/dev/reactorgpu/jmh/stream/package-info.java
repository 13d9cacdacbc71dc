/** Counts a stream of vectors by centroid in event-time windows, with the library and with plain Reactor. */
@NullMarked
package dev.reactorgpu.jmh.stream;

import org.jspecify.annotations.NullMarked;
