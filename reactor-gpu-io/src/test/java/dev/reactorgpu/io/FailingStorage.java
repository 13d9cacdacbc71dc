package dev.reactorgpu.io;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Interceptor;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Storage whose changes fail from some point on, as if the process had died, or just once, as if the disk had been full. */
final class FailingStorage {
    private static final Set<String> CHANGES = Set.of(
            "put",
            "touch",
            "stageEmpty",
            "delete",
            "publish",
            "discardStaged",
            "syncFolder",
            "removeIfEmpty",
            "write",
            "finish");

    private final AtomicInteger left;
    private final boolean forever;

    FailingStorage(int changesAllowed, boolean forever) {
        this.left = new AtomicInteger(changesAllowed);
        this.forever = forever;
    }

    void failAfter(int changes) {
        left.set(changes);
    }

    boolean hasFailed() {
        return left.get() < 0;
    }

    Storage wrap(Storage real) {
        return Interceptor.wrap(
                Storage.class,
                real,
                this::count,
                result -> result instanceof Storage.Staged staged
                        ? Interceptor.wrap(Storage.Staged.class, staged, this::count)
                        : result);
    }

    private void count(String method) {
        if (CHANGES.contains(method)) {
            int remaining = left.getAndDecrement();
            if (remaining == 0 || (forever && remaining < 0)) {
                throw new DatasetException("No space left on device");
            }
        }
    }
}
