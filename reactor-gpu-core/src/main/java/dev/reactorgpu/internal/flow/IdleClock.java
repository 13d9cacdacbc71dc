package dev.reactorgpu.internal.flow;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;

/** Measures how long a stage waits for input, on Reactor's parallel scheduler, so virtual time works. Only the drain loop uses it. */
final class IdleClock {
    private final Runnable wake;
    private @Nullable Disposable timer;
    private long since;
    private long patience;

    IdleClock(Runnable wake) {
        this.wake = wake;
    }

    boolean isRunning() {
        return timer != null;
    }

    /** Wakes the stage after so many nanoseconds. */
    void start(long nanos) {
        patience = Math.max(1, nanos);
        since = now();
        timer = Schedulers.parallel().schedule(wake, patience, NANOSECONDS);
    }

    /** Returns the wait. One that input has ended stays below the patience, so that a pause of the JVM is not taken for silence. */
    long stop(boolean gotInput) {
        cancel();
        long waited = Math.max(0, now() - since);
        return gotInput ? Math.min(waited, patience - 1) : waited;
    }

    void cancel() {
        if (timer != null) {
            timer.dispose();
            timer = null;
        }
    }

    private static long now() {
        return Schedulers.parallel().now(NANOSECONDS);
    }
}
