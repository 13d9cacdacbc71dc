/** Runs pipelines and plans on the GPUs of a Spark cluster. */
@NullMarked
package dev.reactorgpu.spark;

import org.jspecify.annotations.NullMarked;
