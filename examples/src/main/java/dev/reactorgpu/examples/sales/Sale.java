package dev.reactorgpu.examples.sales;

import java.time.Instant;

/** One message of the topic, and where it lies there. */
record Sale(int partition, long offset, long id, Instant at, long product, long cents) {}
