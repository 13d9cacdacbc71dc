package dev.reactorgpu.internal.engine;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.Disposable;

/** Tells the pipelines of a context that would never end by themselves that their application is stopping. Thread-safe. */
public final class ShutdownSignal {
    private final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();
    private volatile boolean begun;

    /** The listener must not block. It runs at once if the shutdown has begun, and may run twice. */
    public Disposable onBegin(Runnable listener) {
        listeners.add(listener);
        if (begun) {
            listener.run();
        }
        return () -> listeners.remove(listener);
    }

    public void begin() {
        begun = true;
        listeners.forEach(Runnable::run);
    }

    /** For an application that starts again. */
    public void reset() {
        begun = false;
    }
}
