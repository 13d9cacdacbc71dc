/** A service that lands the sales of a Kafka topic and their totals for each minute as Parquet, exactly once. */
@NullMarked
package dev.reactorgpu.examples.sales;

import org.jspecify.annotations.NullMarked;
