/** What runs on the driver. */
@NullMarked
package dev.reactorgpu.spark.internal.driver;

import org.jspecify.annotations.NullMarked;
