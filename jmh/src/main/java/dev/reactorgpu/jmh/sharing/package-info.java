/** A small query's latency beside a large batch job. */
@NullMarked
package dev.reactorgpu.jmh.sharing;

import org.jspecify.annotations.NullMarked;
