package dev.reactorgpu.internal.backend;

import dev.reactorgpu.internal.util.Resource;

/** Immutable columns in a backend's memory. It has no names or logical types: those are in its table's schema. */
public interface Batch extends Resource {
    int rows();

    long bytes();
}
