/** What runs on an executor. */
@NullMarked
package dev.reactorgpu.spark.internal.task;

import org.jspecify.annotations.NullMarked;
