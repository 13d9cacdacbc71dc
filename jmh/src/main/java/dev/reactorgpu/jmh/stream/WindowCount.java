package dev.reactorgpu.jmh.stream;

import java.time.Instant;

/** How many events of one window are nearest to one centroid. */
record WindowCount(Instant windowStart, int centroid, long events) {}
