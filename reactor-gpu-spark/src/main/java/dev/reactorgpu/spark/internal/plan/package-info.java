/** Cuts a plan into stages. It knows nothing of Spark. */
@NullMarked
package dev.reactorgpu.spark.internal.plan;

import org.jspecify.annotations.NullMarked;
