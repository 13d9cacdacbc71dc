/** The packed columns that cross a shuffle. */
@NullMarked
package dev.reactorgpu.spark.internal.block;

import org.jspecify.annotations.NullMarked;
