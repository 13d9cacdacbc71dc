package dev.reactorgpu.internal.engine;

import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.internal.backend.Backend;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers the first error that the device cannot recover from. Thread-safe. */
public final class DeviceHealth {
    private static final Logger LOG = LoggerFactory.getLogger(DeviceHealth.class);

    private final Backend backend;
    private final AtomicReference<@Nullable Throwable> firstFatal = new AtomicReference<>();

    DeviceHealth(Backend backend) {
        this.backend = backend;
    }

    public boolean isLost() {
        return firstFatal.get() != null;
    }

    void requireAlive() {
        Throwable fatal = firstFatal.get();
        if (fatal != null) {
            throw lost(fatal, fatal);
        }
    }

    /** Looks at a failure of work on the device. If the device is lost by it, returns what to signal instead. */
    public @Nullable DeviceLostException diagnose(Throwable failure) {
        Throwable fatal = findFatal(failure);
        if (fatal == null) {
            return null;
        }
        DeviceLostException lost = failure instanceof DeviceLostException known ? known : lost(fatal, failure);
        if (firstFatal.compareAndSet(null, fatal)) {
            LOG.error("No pipeline can run in this context any more.", lost);
        }
        return lost;
    }

    /** A function may wrap the error, and a step that has failed otherwise meets it when it waits for its stream. */
    private @Nullable Throwable findFatal(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Throwable> unseen = new ArrayDeque<>();
        for (Throwable next = failure; next != null; next = unseen.poll()) {
            if (backend.isFatal(next)) {
                return next;
            }
            if (seen.add(next)) {
                Collections.addAll(unseen, next.getSuppressed());
                if (next.getCause() != null) {
                    unseen.add(next.getCause());
                }
            }
        }
        return null;
    }

    private static DeviceLostException lost(Throwable fatal, Throwable cause) {
        return new DeviceLostException(
                "The GPU was lost to a fatal CUDA error, so restart the process. The error: " + fatal.getMessage(),
                cause);
    }
}
