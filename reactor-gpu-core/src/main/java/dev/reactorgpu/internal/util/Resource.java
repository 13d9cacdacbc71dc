package dev.reactorgpu.internal.util;

/** Something to close whose {@code close} throws no checked exception. */
public interface Resource extends AutoCloseable {
    @Override
    void close();
}
