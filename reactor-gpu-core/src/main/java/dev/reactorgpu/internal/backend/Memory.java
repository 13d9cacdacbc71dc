package dev.reactorgpu.internal.backend;

import dev.reactorgpu.internal.util.Resource;

/** Raw bytes in a backend's memory. */
public record Memory(long address, Resource owner) implements Resource {
    @Override
    public void close() {
        owner.close();
    }
}
