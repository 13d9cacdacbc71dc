package dev.reactorgpu.spark.internal.driver;

import java.time.Duration;

/** What one stage did. */
public record Measured(
        String description, int tasks, long rows, long shuffledBytes, long broadcastBytes, Duration elapsed) {}
