/** Turns plans and functions into bytes for other processes. */
@NullMarked
package dev.reactorgpu.spark.internal.ship;

import org.jspecify.annotations.NullMarked;
