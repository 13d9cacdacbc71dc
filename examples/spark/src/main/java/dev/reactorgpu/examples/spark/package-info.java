/** A Spark application. */
@NullMarked
package dev.reactorgpu.examples.spark;

import org.jspecify.annotations.NullMarked;
