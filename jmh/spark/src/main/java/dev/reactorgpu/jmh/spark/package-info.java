/** Runs the benchmarks on Spark. */
@NullMarked
package dev.reactorgpu.jmh.spark;

import org.jspecify.annotations.NullMarked;
