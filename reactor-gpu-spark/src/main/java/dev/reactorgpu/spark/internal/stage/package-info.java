/** What a task is asked to do, and what it reports. */
@NullMarked
package dev.reactorgpu.spark.internal.stage;

import org.jspecify.annotations.NullMarked;
