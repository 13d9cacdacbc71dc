package dev.reactorgpu.internal.util;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A resource with several owners. Each closes its own handle, and the last one closes the resource. Thread-safe. */
public final class Shared<T extends Resource> implements Resource {
    private final T resource;
    private final AtomicInteger owners;
    private final AtomicBoolean open = new AtomicBoolean(true);

    public Shared(T resource) {
        this(resource, new AtomicInteger(1));
    }

    private Shared(T resource, AtomicInteger owners) {
        this.resource = resource;
        this.owners = owners;
    }

    public T get() {
        return resource;
    }

    /** Gives another handle. This one must be open. */
    public Shared<T> share() {
        owners.incrementAndGet();
        return new Shared<>(resource, owners);
    }

    @Override
    public void close() {
        if (open.getAndSet(false) && owners.decrementAndGet() == 0) {
            resource.close();
        }
    }
}
