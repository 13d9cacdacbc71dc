package dev.reactorgpu.jmh.stream;

import java.time.Instant;

record Event(Instant at, float[] vector) {}
