/** A generated click log, as pyarrow writes it, and queries on it. */
@NullMarked
package dev.reactorgpu.jmh.clicks;

import org.jspecify.annotations.NullMarked;
