package dev.reactorgpu.io.internal.write;

/** A rolling write commits when the tables since its last commit reach any of these. The time counts from the first of them. */
public record CommitLimits(long nanos, long rows, long bytes) {}
