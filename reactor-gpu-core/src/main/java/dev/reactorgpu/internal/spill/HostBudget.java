package dev.reactorgpu.internal.spill;

import dev.reactorgpu.internal.util.Resource;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A count of host bytes with a limit. Nobody waits on it: a caller that is refused does without. Thread-safe. */
public final class HostBudget {
    private final long limit;
    private long used;

    public HostBudget(long limit) {
        this.limit = limit;
    }

    public long limit() {
        return limit;
    }

    public synchronized long used() {
        return used;
    }

    /** Returns the claim, or null if it does not fit. With {@code force} it is always granted. */
    public synchronized @Nullable Resource claim(long bytes, boolean force) {
        if (!force && used + bytes > limit) {
            return null;
        }
        used += bytes;
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                release(bytes);
            }
        };
    }

    private synchronized void release(long bytes) {
        used -= bytes;
    }
}
