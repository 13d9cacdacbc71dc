package dev.reactorgpu.internal.engine;

import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Threads;
import java.lang.ref.Cleaner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last resort for a handle that nobody closed. */
public final class Leaks {
    private static final Logger LOG = LoggerFactory.getLogger(Leaks.class);
    private static final Cleaner CLEANER = Cleaner.create(Threads.daemons("reactor-gpu-cleaner"));

    private Leaks() {}

    /** Runs {@code check} once {@code owner} is unreachable. The check must not refer to the owner. */
    public static void watch(Object owner, Runnable check) {
        CLEANER.register(owner, check);
    }

    public static void report(Engine engine, String what) {
        engine.counters().add(Counter.LEAKED_HANDLES, 1);
        LOG.error("{} was never closed. Close it, or run its pipeline through GpuFlux.use.", what);
    }
}
